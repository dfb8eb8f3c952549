import {
  LABEL_TASK,
  LABEL_WORKLOAD,
} from '@throughline/backstage-plugin-common';
import type { Clusters } from '../../kubernetes/Clusters';
import type { LiveObject } from '../../model/objects';
import type { Snapshot } from '../../model/releases/types';
import { subjectsOf } from '../../model/rollouts/subjects';
import type { Rollout } from '../../model/rollouts/types';
import { findRunners } from '../../workloads/arrival/findRunners';
import { toLiveWorkloads } from '../../workloads/watching/liveWorkloads';
import type { Observer } from '../../workloads/watching/Observer';
import type { OnDemandWatches } from '../../workloads/watching/OnDemandWatches';
import type { StageWorkloads } from './judgeStage';

type Services = { clusters: Clusters; observer: Observer };

/** Whether the stage's objects have Throughline's labels, and so are in the watches that all stages share. */
export function isRendered({ target, plan }: Rollout): boolean {
  return (
    target.traits.ownsObjects ||
    (plan?.workloads.some(({ objects }) => objects.length > 0) ?? false)
  );
}

/** A stage's workloads, from the watches' caches. Throws while one is broken. */
export async function readRendered(
  { clusters, observer }: Services,
  rollout: Rollout,
  snapshot: Snapshot,
): Promise<StageWorkloads> {
  const namespace = clusters.namespace(rollout.target);
  const written = observer.kinds.all.filter(({ awaitWritten }) => awaitWritten);
  const [pods, ...lists] = await Promise.all([
    namespace.cachedOfStage('Pod', rollout),
    ...written.map(({ name }) => namespace.cachedOfStage(name, rollout)),
  ]);
  const all = toLiveWorkloads(
    written.flatMap((rules, index) =>
      lists[index].map((object: LiveObject) => ({ rules, object })),
    ),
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
  const all = !target.traits.promotable
    ? (await observer.workloadsIn(target)).workloads
    : await onDemand.workloadsIn(target);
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
    runners.some(live => live.rules.judge(live).outcome !== 'done'),
  );
  return { workloads, pods: unwell ? await onDemand.podsIn(target) : [] };
}
