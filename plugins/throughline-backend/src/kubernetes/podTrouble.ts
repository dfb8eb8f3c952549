import type { V1ContainerStatus } from '@kubernetes/client-node';
import type { Pod, Wire } from '../model/objects';

export type ContainerStatus = Wire<V1ContainerStatus>;

export const STARTING = ['ContainerCreating', 'PodInitializing'];
export const IMAGE_TROUBLE = [
  'ErrImagePull',
  'ImagePullBackOff',
  'InvalidImageName',
  'ErrImageNeverPull',
];

// No termination message is quoted here: a container writes it, and reading its output takes its own permission.

export function containersOf(pod: Pod): ContainerStatus[] {
  return [
    ...(pod.status?.initContainerStatuses ?? []),
    ...(pod.status?.containerStatuses ?? []),
  ];
}

export function isReady({ status }: Pod): boolean {
  return (status?.conditions ?? []).some(
    condition => condition.type === 'Ready' && condition.status === 'True',
  );
}

/** Why a pod cannot get going, or undefined if it only needs time. */
export function describePodTrouble(pod: Pod): string | undefined {
  const scheduled = pod.status?.conditions?.find(
    condition => condition.type === 'PodScheduled',
  );
  if (scheduled?.status === 'False') {
    return `pod ${pod.metadata.name} cannot be scheduled: ${scheduled.message ?? scheduled.reason}`;
  }
  for (const container of containersOf(pod)) {
    const trouble = describeContainerTrouble(container);
    if (trouble) return `pod ${pod.metadata.name} ${trouble}`;
  }
  return undefined;
}

/** Describes a pod whose container has restarted too often. A retry must not fail on what the attempt before it saw. */
export function findCrashing(
  pods: Pod[],
  maxRestarts: number,
  since: number,
): string | undefined {
  return pods
    .filter(pod =>
      containersOf(pod).some(
        ({ ready, restartCount, state, lastState }) =>
          !ready &&
          restartCount >= maxRestarts &&
          isSince(
            (state?.terminated ?? lastState?.terminated)?.finishedAt,
            since,
          ),
      ),
    )
    .map(describePodTrouble)
    .find(Boolean);
}

/** Kubernetes gives times in whole seconds. An unknown one counts as recent. */
export function isSince(time: string | undefined, since: number): boolean {
  return !(Date.parse(time ?? '') < since - 1000);
}

export function describeContainerTrouble(
  container: ContainerStatus,
): string | undefined {
  if (container.ready) return undefined;
  const { reason, message } = container.state?.waiting ?? {};
  if (reason && IMAGE_TROUBLE.includes(reason)) {
    return `cannot pull image ${container.image} (${reason}); check its name and tag, and the namespace's pull secret`;
  }
  const lastExit =
    container.state?.terminated ?? container.lastState?.terminated;
  if (
    container.restartCount > 0 &&
    lastExit &&
    (lastExit.exitCode !== 0 || reason === 'CrashLoopBackOff')
  ) {
    const crash =
      lastExit.reason === 'OOMKilled'
        ? 'runs out of memory (OOMKilled)'
        : `crashes with exit code ${lastExit.exitCode}`;
    return `has container ${container.name}, which ${crash} (${reason ?? 'restarting'}, restart ${container.restartCount})`;
  }
  if (reason && !STARTING.includes(reason)) {
    // The runtime's messages quote the command, into which a Secret may have been expanded.
    const details =
      reason === 'CreateContainerConfigError'
        ? `: ${message}`
        : '; kubectl describe pod says why';
    return `cannot start container ${container.name} (${reason})${details}`;
  }
  return undefined;
}
