import { warnOfAbridgedContexts } from '../../checks/task/taskEnv';
import { digest } from '../../runtime/digest';
import type { Snapshot } from '../releases/types';
import { pruneStep } from './buildSteps';
import { CHECK_LISTS, definitionsOf, type CheckLists } from './checkLists';
import { refOf, without } from './memory';
import { isCheck, leavesOf, mapSteps } from './tree';
import type {
  CheckStep,
  GroupStep,
  Plan,
  Rollout,
  StageMemory,
  TaskStep,
  WorkloadPlan,
} from './types';

/** What a driver finds before a rollout starts. */
export interface Survey {
  workloads: Array<
    Pick<WorkloadPlan, 'name' | 'objects' | 'certificates'> & {
      /** All that decides what runs. */
      intent: unknown;
      /** The cluster holds exactly that already. */
      live: boolean;
    }
  >;
}

export interface PlanInput {
  rollout: Rollout;
  snapshot: Snapshot;
  memory: StageMemory;
  survey: Survey;
  /** Whether Keptn runs the check in this namespace. */
  isKeptns(step: CheckStep): boolean;
  newSpanId(): string;
}

/** Fixes what a rollout will write and remove, and which checks it can skip. */
export function planRollout({
  rollout,
  snapshot,
  memory,
  survey,
  isKeptns,
  newSpanId,
}: PlanInput): { plan: Plan; root: GroupStep } {
  const { target } = rollout;
  // Such a workload has not passed its checks here, and must not skip them once they are no longer Keptn's.
  const leftToKeptn = new Set(
    leavesOf(rollout.root)
      .filter(isCheck)
      .filter(isKeptns)
      .map(step => step.workload),
  );
  const workloads = survey.workloads.map(({ intent, live, ...workload }) => {
    const { name } = workload;
    const fingerprint = digest([
      intent,
      checksOf(snapshot, name),
      ...(leftToKeptn.has(name) ? ['keptn'] : []),
    ]);
    // Being in the cluster is not enough: the rollout that put it there may have failed its checks.
    const passed = memory.verified.some(
      entry => entry.workload === name && entry.fingerprint === fingerprint,
    );
    return { ...workload, fingerprint, unchanged: live && passed };
  });
  // Objects in a place that the stage has moved away from keep running: a change of settings deletes nothing.
  const here = memory.inventory.filter(
    ref => ref.cluster === target.cluster && ref.namespace === target.namespace,
  );
  // Nor does a stage that has another driver now.
  const stale = without(
    target.driver === 'apply' ? here : [],
    workloads.flatMap(({ objects }) =>
      objects.map(object => refOf(object, target)),
    ),
  );

  const unchanged = new Set(
    workloads.filter(workload => workload.unchanged).map(({ name }) => name),
  );
  const root = mapSteps(rollout.root, step => {
    if (step.state === 'Skipped') return step;
    if (isCheck(step) && isKeptns(step))
      return {
        ...step,
        state: 'Skipped',
        reason: 'not run: Keptn is enabled in this namespace',
      };
    if (
      step.kind === 'phase' &&
      step.children.every(({ state }) => state === 'Skipped')
    )
      return { ...step, state: 'Skipped', reason: step.children[0].reason };
    if (step.workload && unchanged.has(step.workload) && isCheck(step)) {
      return {
        ...step,
        state: 'Skipped',
        reason: `not run: ${step.workload} is unchanged, and has passed here before`,
      };
    }
    if (step.kind === 'phase' && step.phase === 'deploy' && stale.length > 0) {
      return { ...step, children: [...step.children, pruneStep(newSpanId())] };
    }
    return step;
  });
  const tasks = leavesOf(root).filter(
    (step): step is TaskStep =>
      step.kind === 'task' && step.state === 'Pending',
  );
  const warnings = [
    ...(root.warnings ?? []),
    ...warnOfAbridgedContexts(rollout, snapshot, tasks),
  ];
  return { plan: { workloads, stale }, root: { ...root, warnings } };
}

function checksOf({ definition }: Snapshot, workload: string): unknown {
  const lists: CheckLists =
    definition.workloads.find(({ name }) => name === workload)?.context ?? {};
  const [preTasks, preEvaluations, postTasks, postEvaluations] =
    CHECK_LISTS.map(({ key, kind }) =>
      // A name with no definition counts too, so that adding it is a change.
      (lists[key] ?? [])
        .toSorted()
        .map(
          listed =>
            definitionsOf(definition, kind).find(
              ({ name }) => name === listed,
            ) ?? listed,
        ),
    );
  // Stored fingerprints of workloads with no evaluations must stay valid.
  return preEvaluations.length + postEvaluations.length > 0
    ? [preTasks, postTasks, preEvaluations, postEvaluations]
    : [preTasks, postTasks];
}
