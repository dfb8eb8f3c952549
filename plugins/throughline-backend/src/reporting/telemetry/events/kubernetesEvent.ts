import type { CoreV1Event } from '@kubernetes/client-node';
import {
  ANNOTATION_RELEASE,
  ANNOTATION_ROLLOUT,
  ANNOTATION_TRACEPARENT,
  LABEL_APP,
  LABEL_STAGE,
} from '@throughline/backstage-plugin-common';
import type { Wire } from '../../../model/objects';
import type { GroupStep } from '../../../model/rollouts/steps';
import type { RolloutChange } from '../../../model/tracing/spans';
import { oneLine } from '../../../runtime/oneLine';
import { transitionsOf, type Transition } from '../transitions';
import type { RolloutEvent } from './rolloutEvents';

const MAX_MESSAGE = 1000;

/** A rollout has a plan only once it has been let into its namespace. Nothing is told there before, and then all so far. */
export function transitionsInNamespace(
  { before, after }: Pick<RolloutChange, 'before' | 'after'>,
  transitions: Transition[],
): Transition[] {
  if (!after.plan) return [];
  return before?.plan ? transitions : transitionsOf(undefined, after);
}

/** Not the deploy phase of a rollout that has no other: the rollout's own two Events say as much. */
export function deservesEvent(event: RolloutEvent, root: GroupStep): boolean {
  return (
    event.namespace !== '' &&
    (event.phase !== 'deploy' ||
      root.children.some(
        step =>
          step.phase !== 'deploy' &&
          (step.state !== 'Skipped' || step.startedAt !== undefined),
      ))
  );
}

export function kubernetesEvent(event: RolloutEvent): Wire<CoreV1Event> {
  const { app, stage, namespace, phase, workload, outcome, reason } = event;
  const subject = (phase ?? 'rollout').replace(
    /(?:^|-)(\w)/g,
    (_, letter: string) => letter.toUpperCase(),
  );
  const verb = outcome ?? 'Started';
  const what = [phase ?? 'rollout', workload].filter(Boolean).join(' of ');
  const message = `Release ${event.release} of ${app} in ${stage}: ${what} ${verb.toLowerCase()}${reason ? `. ${reason}` : ''}`;
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: {
      name: `${app}.${event.id}`,
      namespace,
      labels: { [LABEL_APP]: app, [LABEL_STAGE]: stage },
      annotations: {
        [ANNOTATION_TRACEPARENT]: event.traceparent,
        // Where Keptn's Events had it.
        traceparent: event.traceparent,
        [ANNOTATION_RELEASE]: String(event.release),
        [ANNOTATION_ROLLOUT]: event.rollout,
      },
    },
    // No such object exists. Its name is no workload's, so a diagnosis never takes these for the workload's Events.
    involvedObject: {
      apiVersion: 'throughline.dev/v1',
      kind: 'Stage',
      name: `${app}.${stage}`,
      namespace,
    },
    type: outcome === 'Failed' ? 'Warning' : 'Normal',
    reason: subject + verb,
    message: oneLine(message).slice(0, MAX_MESSAGE),
    source: { component: 'throughline' },
    reportingComponent: 'throughline',
    firstTimestamp: event.time,
    lastTimestamp: event.time,
    count: 1,
  };
}
