import type { CheckReading } from '../checks/reading';
import type { EvaluationDefinition, Objective } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, formatPath, type Path } from '../lint/finding';
import { parseGoDuration } from '../values/duration';
import { stated } from '../values/stated';
import { parseTarget } from '../values/target';
import {
  earlyKeptnEvaluationDefinition,
  keptnEvaluationDefinition,
} from './formats';
import type { Metric } from './metrics';
import type { Reference, ReferredKind, Scope } from './Scope';
import { isEarlyAlpha } from './versions';

export interface KeptnEvaluationReading extends CheckReading<EvaluationDefinition> {
  /** For each objective, the name by which its metric knows its provider. */
  providers: string[];
}

/** An objective of any version. With no query of its own, it refers to a metric. */
interface WrittenObjective {
  name?: string;
  namespace?: string;
  /** Where its name is written. */
  path: Path;
  own?: Metric;
  evaluationTarget?: string;
}

interface WrittenEvaluation {
  name?: string;
  written: WrittenObjective[];
  attempts?: number;
  retryInterval?: string;
}

export function readKeptnEvaluation(
  document: SourceDocument,
  scope: Scope,
): KeptnEvaluationReading {
  const {
    name: definitionName = '',
    written,
    attempts = 10,
    retryInterval = '5s',
  } = isEarlyAlpha(document) ? readEarly(document) : readCurrent(document);
  const partsFrom: SourceDocument[] = [];
  const providers: string[] = [];
  const names = new Set<string>();

  const objectives = written.flatMap((objective, index): Objective[] => {
    const {
      name: given,
      namespace,
      path,
      own,
      evaluationTarget = '',
    } = objective;
    if (!given) return [];
    const reference: Reference = {
      kind: 'KeptnMetric',
      name: given,
      namespace,
      from: document,
      path,
    };
    const holder = own ? document : scope.find(reference);
    if (!holder) document.report(scope.explainMissing(reference));
    const target = parseTarget(evaluationTarget);
    if (!holder || !target) return [];

    const { provider, query, range } = own ?? scope.metric(holder);
    const server = findServer(provider, holder, scope);
    partsFrom.push(...(own ? [] : [holder]), ...(server ? [server] : []));
    providers.push(provider);
    // Two objectives on one metric are how Keptn bounds it from both sides.
    const name = names.has(given) ? `${given} (${index + 1})` : given;
    names.add(name);
    return [
      {
        name,
        provider: server
          ? { server: scope.provider(server) }
          : { name: provider },
        query,
        target,
        ...stated({ range }),
      },
    ];
  });

  const definition: EvaluationDefinition = {
    name: definitionName,
    objectives,
    retries: Math.max(0, attempts - 1),
    intervalSeconds: parseGoDuration(retryInterval),
    origin: 'keptn',
  };
  return {
    definition,
    document,
    partsFrom,
    providers,
    incomplete: objectives.length < written.length,
  };
}

function readCurrent(document: SourceDocument): WrittenEvaluation {
  const { metadata, spec } = document.read(keptnEvaluationDefinition);
  return {
    name: metadata?.name,
    written: (spec?.objectives ?? []).map(
      ({ keptnMetricRef, evaluationTarget }, index) => ({
        ...keptnMetricRef,
        path: ['spec', 'objectives', index, 'keptnMetricRef', 'name'],
        evaluationTarget,
      }),
    ),
    attempts: spec?.retries,
    retryInterval: spec?.retryInterval,
  };
}

function readEarly(document: SourceDocument): WrittenEvaluation {
  const { metadata, spec } = document.read(earlyKeptnEvaluationDefinition);
  const { source: provider = '', objectives = [] } = spec ?? {};
  const written = objectives.map(
    ({ name, query, evaluationTarget }, index): WrittenObjective => {
      const place = ['spec', 'objectives', index];
      const objective = { name, path: [...place, 'name'], evaluationTarget };
      if (provider === 'keptn-metric') return objective;
      if (!query)
        document.report(
          error(
            [...place, 'query'],
            `${formatPath(place)} has no query`,
            'Add one; or, to refer to KeptnMetrics by name, write source: keptn-metric.',
          ),
        );
      return { ...objective, own: { provider, query: query ?? '' } };
    },
  );
  return { name: metadata?.name, written };
}

/** A KeptnEvaluationProvider is what the early versions had for a KeptnMetricsProvider. */
function findServer(
  name: string,
  from: SourceDocument,
  scope: Scope,
): SourceDocument | undefined {
  const find = (kind: ReferredKind) =>
    scope.find({ kind, name, from, path: [] });
  return (
    find('KeptnMetricsProvider') ??
    (isEarlyAlpha(from) ? find('KeptnEvaluationProvider') : undefined)
  );
}
