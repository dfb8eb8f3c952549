import type { CheckReading } from '../checks/reading';
import type { EvaluationDefinition, Objective } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { parseGoDuration } from '../values/duration';
import { stated } from '../values/stated';
import { parseTarget } from '../values/target';
import { keptnEvaluationDefinition } from './formats';
import type { Reference, Scope } from './Scope';

export interface KeptnEvaluationReading extends CheckReading<EvaluationDefinition> {
  /** For each objective, the name by which its metric knows its provider. */
  providers: string[];
}

export function readKeptnEvaluation(
  document: SourceDocument,
  scope: Scope,
): KeptnEvaluationReading {
  const { metadata, spec } = document.read(keptnEvaluationDefinition);
  const {
    objectives: written = [],
    retries: attempts = 10,
    retryInterval = '5s',
  } = spec ?? {};
  const partsFrom: SourceDocument[] = [];
  const providers: string[] = [];
  const names = new Set<string>();

  const objectives = written.flatMap(
    ({ keptnMetricRef, evaluationTarget = '' }, index): Objective[] => {
      if (!keptnMetricRef?.name) return [];
      const path = ['spec', 'objectives', index, 'keptnMetricRef', 'name'];
      const reference: Reference = {
        kind: 'KeptnMetric',
        ...keptnMetricRef,
        from: document,
        path,
      };
      const metric = scope.find(reference);
      if (!metric) document.report(scope.explainMissing(reference));
      const target = parseTarget(evaluationTarget);
      if (!metric || !target) return [];

      const { provider, query, range } = scope.metric(metric);
      const server = scope.find({
        kind: 'KeptnMetricsProvider',
        name: provider,
        from: metric,
        path: ['spec', 'provider', 'name'],
      });
      partsFrom.push(metric, ...(server ? [server] : []));
      providers.push(provider);
      // Two objectives on one metric are how Keptn bounds it from both sides.
      const name = names.has(reference.name)
        ? `${reference.name} (${index + 1})`
        : reference.name;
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
    },
  );

  const definition: EvaluationDefinition = {
    name: metadata?.name ?? '',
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
