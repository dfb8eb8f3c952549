import type { Phase, StepState } from '@throughline/backstage-plugin-common';
import { traceparentOf } from '../../../model/tracing/ids';
import type { RolloutChange } from '../../../model/tracing/spans';
import type { TraceUrl } from '../../../model/tracing/traceUrl';
import type { Transition } from '../transitions';

/** The topic of Throughline's Backstage events. */
export const EVENTS_TOPIC = 'throughline';

/** The payload of a Backstage event. Within a version, it only gains fields and types. */
export interface RolloutEvent {
  version: 1;
  /** The same if it is delivered again. */
  id: string;
  type: `${'rollout' | 'phase'}.${'started' | 'ended'}`;
  time: string;
  app: string;
  entityRef?: string;
  stage: string;
  cluster: string;
  namespace: string;
  release: number;
  commit?: string;
  rollout: string;
  promotedBy?: string;
  phase?: Phase;
  /** Set if the phase is one workload's. */
  workload?: string;
  /** This and the next two are set at an end. */
  outcome?: StepState;
  reason?: string;
  durationSeconds?: number;
  /** The rollout's span, or the phase's. */
  traceparent: string;
  traceUrl?: string;
}

/** The starts and ends of the rollout and its phases. They hold no metadata, objects or output. */
export function rolloutEvents(
  { after: rollout, snapshot }: RolloutChange,
  transitions: Transition[],
  traceUrl: TraceUrl,
): RolloutEvent[] {
  return transitions.flatMap(({ step, edge, at }): RolloutEvent[] => {
    if (step.kind !== 'rollout' && step.kind !== 'phase') return [];
    return [
      {
        version: 1,
        id: `${step.id}.${edge}`,
        type: `${step.kind}.${edge}`,
        time: new Date(at).toISOString(),
        app: rollout.app,
        entityRef: rollout.target.entity?.ref,
        stage: rollout.stage,
        cluster: rollout.target.cluster,
        namespace: rollout.target.namespace,
        release: rollout.release,
        commit: snapshot.commit,
        rollout: rollout.id,
        promotedBy: rollout.promotedBy,
        phase: step.phase,
        workload: step.workload,
        ...(edge === 'ended' && {
          outcome: step.state,
          reason: step.reason,
          durationSeconds: Math.max(at - (step.startedAt ?? at), 0) / 1000,
        }),
        traceparent: traceparentOf(rollout.traceId, step.id),
        traceUrl: traceUrl(rollout),
      },
    ];
  });
}
