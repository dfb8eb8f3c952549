import {
  ANNOTATION_TRACEPARENT,
  isFinished,
} from '@throughline/backstage-plugin-common';
import type { LeafReport, LeafStep } from '../../model/rollouts/steps';
import type { PodGroup, WithPods } from '../../model/tracing/podGroups';
import type { PodRevision, WorkloadObject } from '../kinds/types';

/** The pods of an object's present template. */
export function podGroupOf(
  kind: string,
  { metadata, spec }: WorkloadObject,
  count: number,
  revision?: PodRevision,
): PodGroup {
  return {
    kind,
    name: metadata.name,
    labels: { ...spec?.selector?.matchLabels, ...revision?.labels },
    isExact: revision !== undefined,
    count,
  };
}

/** For an object that Throughline has rendered, where each change of the template gets its own stamp. */
export function stampedPodGroupOf(
  kind: string,
  object: WorkloadObject,
  count: number,
): PodGroup {
  const { metadata } = object.spec?.template ?? {};
  const traceparent = metadata?.annotations?.[ANNOTATION_TRACEPARENT];
  return {
    ...podGroupOf(kind, object, count),
    traceparent,
    isExact: traceparent !== undefined,
  };
}

/** Notes which pods a step waits for. A new count alone is no reason to store a running step again. */
export function withPodGroups<S extends LeafStep & WithPods>(
  before: S,
  report: LeafReport<S>,
  podGroups: PodGroup[],
): LeafReport<S> {
  const { step } = report;
  const isKept =
    !isFinished(step.state) &&
    step.reason === before.reason &&
    podGroups.length === before.podGroups?.length;
  return isKept ? report : { ...report, step: { ...step, podGroups } };
}
