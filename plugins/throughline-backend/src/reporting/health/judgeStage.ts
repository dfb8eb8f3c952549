import {
  isFinished,
  type HealthState,
  type RolloutState,
  type StageHealth,
} from '@throughline/backstage-plugin-common';
import { describePodTrouble } from '../../kubernetes/podTrouble';
import type { Pod } from '../../model/objects';
import type { LiveWorkload } from '../../workloads/kinds/types';
import { selectorOf } from '../../workloads/readiness/awaitReady';

export interface StageWorkloads {
  /** Each workload of the stage's newest release, with the objects that run it. */
  workloads: Array<{ name: string; runners: LiveWorkload[] }>;
  pods: Pod[];
}

type WorkloadHealth = StageHealth['workloads'][number];

const WORST_FIRST: HealthState[] = ['degraded', 'progressing', 'healthy'];

/** How a stage is doing now, whichever release it runs. `newest`: the state of its newest rollout. */
export function judgeStage(
  { workloads: seen, pods }: StageWorkloads,
  newest: RolloutState,
): Omit<StageHealth, 'name'> {
  const workloads = seen
    // One that no rollout has brought yet is not missing.
    .filter(({ runners }) => runners.length > 0 || newest === 'Succeeded')
    .map(({ name, runners }): WorkloadHealth => {
      const each = runners.map(live => judgeRunner(live, pods, newest));
      const { state = 'degraded', reason = 'it is not in the cluster' } =
        worstOf(each) ?? {};
      return { name, state, reason, ...sum(each) };
    });
  const worst = worstOf(workloads);
  if (!worst)
    return { state: 'unknown', reason: 'Nothing runs here yet', workloads };
  const { available, wanted } = sum(workloads);
  return {
    state: worst.state,
    reason:
      worst.state === 'healthy'
        ? `${available} of ${wanted} pods ready`
        : `${worst.name}: ${worst.reason}`,
    workloads,
  };
}

function judgeRunner(
  live: LiveWorkload,
  pods: Pod[],
  newest: RolloutState,
): Omit<WorkloadHealth, 'name'> {
  const { outcome, reason } = live.rules.judge(live);
  const { available, wanted } = live.rules.countPods(live.object);
  if (outcome === 'done')
    return { state: 'healthy', reason, available, wanted };
  const trouble = pods
    .filter(selectorOf(live))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map(describePodTrouble)
    .find(Boolean);
  const stuck = live.object.status?.conditions?.some(
    condition =>
      condition.type === 'ReplicaFailure' ||
      condition.reason === 'ProgressDeadlineExceeded',
  );
  const down = available === 0 && wanted > 0 && isFinished(newest);
  return {
    state:
      outcome === 'failed' || trouble || stuck || down
        ? 'degraded'
        : 'progressing',
    reason: trouble ?? reason,
    available,
    wanted,
  };
}

function worstOf<T extends { state: HealthState }>(all: T[]): T | undefined {
  return all
    .toSorted(
      (a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state),
    )
    .at(0);
}

function sum(all: Array<{ available: number; wanted: number }>): {
  available: number;
  wanted: number;
} {
  return {
    available: all.reduce((total, { available }) => total + available, 0),
    wanted: all.reduce((total, { wanted }) => total + wanted, 0),
  };
}
