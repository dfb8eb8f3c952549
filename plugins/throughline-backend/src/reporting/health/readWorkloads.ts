import {
  LABEL_TASK,
  LABEL_WORKLOAD,
} from '@throughline/backstage-plugin-common';
import type { EngineServices } from '../../engine/loop/HeldStage';
import type { LiveObject } from '../../model/objects';
import type { Snapshot } from '../../model/releases/types';
import { subjectsOf } from '../../model/rollouts/subjects';
import type { Rollout } from '../../model/rollouts/types';
import { findRunners } from '../../workloads/arrival/findRunners';
import { judgeWorkload } from '../../workloads/readiness/judgeWorkload';
import { followedWorkloads } from '../../workloads/watching/followedWorkloads';
import type { OnDemandWatches } from '../../workloads/watching/OnDemandWatches';
import { toLiveWorkloads } from '../../workloads/watching/liveWorkloads';
import type { StageWorkloads } from './judgeStage';

type Services = Pick<EngineServices, 'clusters' | 'observer'>;

/** Whether the stage's objects have Throughline's labels, and so are in the watches that all stages share. */
export function isRendered({ target, plan }: Rollout): boolean {
  return (
    target.driver === 'apply' ||
    (plan?.workloads.some(({ objects }) => objects.length > 0) ?? false)
  );
}

/** A stage's workloads, from the watches' caches. Throws while one is broken. */
export async function readRendered(
  { clusters }: Services,
  rollout: Rollout,
  snapshot: Snapshot,
): Promise<StageWorkloads> {
  const namespace = clusters.namespace(rollout.target);
  const [deployments, pods] = await Promise.all([
    namespace.cachedOfStage('Deployment', rollout),
    namespace.cachedOfStage('Pod', rollout),
  ]);
  const all = toLiveWorkloads(
    deployments.map((object: LiveObject) => ({ kind: 'Deployment', object })),
  );
  return {
    workloads: snapshot.workloads.map(({ name }) => ({
      name,
      runners: all.filter(
        ({ object }) => object.metadata.labels?.[LABEL_WORKLOAD] === name,
      ),
    })),
    pods: pods.filter(({ metadata }) => !metadata.labels?.[LABEL_TASK]),
  };
}

/** The same for objects that others made. `onDemand` must be following the stage. */
export async function readOthers(
  { observer }: Services,
  onDemand: OnDemandWatches,
  rollout: Rollout,
  snapshot: Snapshot,
): Promise<StageWorkloads> {
  const { target } = rollout;
  const all =
    target.driver === 'observe'
      ? (await observer.workloadsIn(target)).workloads
      : await followedWorkloads(onDemand, target);
  const subjects = subjectsOf(rollout);
  const workloads = snapshot.workloads.map(({ name }) => {
    const subject = subjects.get(name);
    return {
      name,
      runners: subject
        ? all.filter(
            ({ kind, object }) =>
              kind === subject.kind && object.metadata.name === subject.name,
          )
        : findRunners(all, snapshot, name),
    };
  });
  const unwell = workloads.some(({ runners }) =>
    runners.some(live => judgeWorkload(live).outcome !== 'done'),
  );
  return { workloads, pods: unwell ? await onDemand.podsIn(target) : [] };
}
