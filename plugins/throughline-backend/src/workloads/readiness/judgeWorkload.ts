import type { LiveWorkload } from '../kinds/types';

export interface Readiness {
  outcome: 'done' | 'failed' | 'waiting';
  reason: string;
  /** Rises as the rollout gets further. */
  progress: number;
  /** It waits for a person, so it has no deadline. */
  patient?: boolean;
}

/** By the object's own status, as its controller reports it. */
export function judgeWorkload({
  kind,
  object,
  referenced,
}: LiveWorkload): Readiness {
  const { metadata, spec = {}, status = {} } = object;
  const isCurrent =
    Number(status.observedGeneration ?? 0) >= (metadata.generation ?? 0) &&
    (!referenced ||
      Number(status.workloadObservedGeneration ?? 0) >=
        (referenced.metadata.generation ?? 0));
  if (!isCurrent)
    return {
      outcome: 'waiting',
      reason: `waiting for the ${kind}'s controller to see the change`,
      progress: 0,
    };

  const { wanted, total, updated, available } = podCountsOf({ kind, object });
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const toUpdate = Math.max(0, wanted - (rollingUpdate?.partition ?? 0));
  const progress = 1 + updated + available;
  const settled =
    updated >= toUpdate &&
    available >= wanted &&
    (kind === 'Rollout' ? status.phase === 'Healthy' : total === wanted);
  if (settled)
    return {
      outcome: 'done',
      reason: `${wanted} of ${wanted} pods ready`,
      progress,
    };

  const said = status.message ? `: ${status.message}` : '';
  if (kind === 'Rollout' && status.phase === 'Degraded')
    return {
      outcome: 'failed',
      reason: `Argo Rollouts says that it is Degraded${said}`,
      progress,
    };
  const tally = `${updated} of ${toUpdate} pods updated, ${available} available`;
  const waitingFor = (cause: string): Readiness => ({
    outcome: 'waiting',
    reason: `${cause}; ${tally}`,
    progress,
    patient: true,
  });
  if (spec.paused || status.phase === 'Paused')
    return waitingFor(`the ${kind} is paused${said}`);
  if (type === 'OnDelete' && updated < toUpdate)
    return waitingFor('its pods are updated only when someone deletes them');
  const refusal = status.conditions?.find(
    condition => condition.type === 'ReplicaFailure',
  )?.message;
  // Argo Rollouts times its own steps, and says Degraded.
  return {
    outcome: 'waiting',
    reason: refusal ?? tally,
    progress,
    patient: kind === 'Rollout' && status.phase !== undefined,
  };
}

export function podCountsOf({
  kind,
  object: { spec = {}, status = {} },
}: Pick<LiveWorkload, 'kind' | 'object'>): Record<
  'wanted' | 'total' | 'updated' | 'available',
  number
> {
  const counts =
    kind === 'DaemonSet'
      ? [
          status.desiredNumberScheduled,
          status.currentNumberScheduled,
          status.updatedNumberScheduled,
          status.numberAvailable,
        ]
      : [
          spec.replicas ?? 1,
          status.replicas,
          status.updatedReplicas,
          status.availableReplicas,
        ];
  const [wanted = 0, total = 0, updated = 0, available = 0] = counts;
  return { wanted, total, updated, available };
}
