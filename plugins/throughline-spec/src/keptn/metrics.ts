import { defineRange } from '../checks/evaluations';
import type { Objective } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, warning } from '../lint/finding';
import { parseGoDuration } from '../values/duration';
import { isMap } from '../values/maps';
import { keptnMetric, keptnMetricsProvider } from './formats';

export interface Metric extends Pick<Objective, 'query' | 'range'> {
  provider: string;
}

export function readMetric(document: SourceDocument): Metric {
  const { provider, query = '', range } = document.read(keptnMetric).spec ?? {};
  const metric = { provider: provider?.name ?? '', query };
  const path = ['spec', 'range'];
  // Even an empty range asks for the default interval.
  if (!isMap(document.at(path)?.value)) return metric;

  const { interval = '5m', step, aggregation } = range ?? {};
  if (!step !== !aggregation) {
    const [has, lacks] = step
      ? ['step', 'aggregation']
      : ['aggregation', 'step'];
    document.report(
      error(
        [...path, lacks],
        `spec.range has ${has} and no ${lacks}`,
        'Give it both, or neither.',
      ),
    );
  }
  return {
    ...metric,
    // With no step, Keptn took the oldest sample.
    range: defineRange(
      parseGoDuration(interval),
      step ? parseGoDuration(step) : undefined,
      aggregation ?? 'first',
      path,
      document,
    ),
  };
}

/** A KeptnMetricsProvider's or KeptnEvaluationProvider's address. */
export function readProvider(document: SourceDocument): string {
  const {
    targetServer = '',
    secretKeyRef,
    secretName,
    insecureSkipTlsVerify,
  } = document.read(keptnMetricsProvider).spec ?? {};
  for (const [key, value] of Object.entries({
    secretKeyRef: secretKeyRef?.name,
    secretName,
    insecureSkipTlsVerify,
  }))
    if (value)
      document.report(
        warning(
          ['spec', key],
          `spec.${key} is ignored: the operator's settings for this provider are used`,
          'Remove it, and ask the operator to set up the provider at this address.',
        ),
      );
  return targetServer;
}
