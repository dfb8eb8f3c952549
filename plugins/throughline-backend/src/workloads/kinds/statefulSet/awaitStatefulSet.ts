import { preconditionOf } from '../../../kubernetes/Namespace';
import { isReady } from '../../../kubernetes/podTrouble';
import { hasCode } from '../../../model/errors/KubernetesError';
import type { Pod } from '../../../model/objects';
import type { LeafReport } from '../../../model/rollouts/steps';
import { judgeByCounts } from '../../readiness/judgeByCounts';
import type { ReadinessContext } from '../../RolloutContext';
import { awaitOwnPods, ownPodsOf } from '../awaitOwnPods';
import type {
  AwaitingStep,
  WorkloadKind,
  WorkloadObject,
  WrittenWorkload,
} from '../types';
import { findBlockingPods } from './blockingPods';
import { isKeptBack, isUpdated, partitionOf } from './partition';

/** Reports the readiness of a StatefulSet that has the plan's intent, and clears the pods that block its update. */
export async function awaitStatefulSet<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  written: WrittenWorkload,
  rules: WorkloadKind,
): Promise<LeafReport<S>> {
  const { namespace, now } = context;
  const object: WorkloadObject = written.object;
  const pods = await ownPodsOf(context, written);
  const { blocking, wakeAt = Infinity } = findBlockingPods(object, pods, {
    since: written.since,
    now,
  });
  const { removed, left, retry } = await removePods(context, blocking);
  const removedPods = [...new Set([...(step.removedPods ?? []), ...removed])];

  const report = await awaitOwnPods(
    context,
    removedPods.length > 0 ? { ...step, removedPods } : step,
    written,
    {
      ...rules,
      judge: live =>
        judgeByCounts(live, {
          keptBack: partitionOf(object),
          settled: lagsAbovePartition(object, pods) ? false : undefined,
        }),
    },
  );
  const notes = [
    report.step.reason,
    removedPods.length > 0 &&
      `deleted pod ${removedPods.join(', ')}, which was not ready and blocked the update`,
    left.length > 0 &&
      `a pod of an earlier version is not ready, and blocks the update. Run "kubectl delete pod -n ${namespace.name} ${left.join(' ')}"`,
  ];
  return {
    ...report,
    step: { ...report.step, reason: notes.filter(Boolean).join('; ') },
    wakeAt: Math.min(wakeAt, report.wakeAt ?? Infinity),
    retry: retry || report.retry,
  };
}

/** After a rollback, the pods that a partition kept back count as updated, and hide that the others are not. */
function lagsAbovePartition(object: WorkloadObject, pods: Pod[]): boolean {
  const partition = partitionOf(object);
  // Pods that an earlier deployer started lack the stage's labels, so there may be none to go by.
  if (partition === 0 || pods.length === 0) return false;
  const settled = pods.filter(
    pod =>
      !isKeptBack(object, pod) &&
      isUpdated(object, pod) &&
      isReady(pod) &&
      !pod.metadata.deletionTimestamp,
  );
  return settled.length < (object.spec?.replicas ?? 1) - partition;
}

/** `left`: those that Throughline may not delete. `retry`: one had changed since it was judged. */
async function removePods(
  { rollout, namespace, paused, confirm }: ReadinessContext,
  pods: Pod[],
): Promise<{ removed: string[]; left: string[]; retry?: boolean }> {
  const names = pods.map(({ metadata }) => metadata.name);
  if (!rollout.target.traits.ownsObjects || paused)
    return { removed: [], left: names };
  const removed: string[] = [];
  let retry = false;
  for (const pod of pods) {
    await confirm();
    try {
      const wasThere = await namespace.delete('Pod', pod.metadata.name, {
        propagationPolicy: 'Background',
        preconditions: preconditionOf(pod),
      });
      if (wasThere) removed.push(pod.metadata.name);
    } catch (error) {
      if (hasCode(error, 403))
        return { removed, left: names.filter(name => !removed.includes(name)) };
      if (!hasCode(error, 409)) throw error;
      // A change to a field that the cache does not keep, such as its address, brings no turn.
      retry = true;
    }
  }
  return { removed, left: [], retry };
}
