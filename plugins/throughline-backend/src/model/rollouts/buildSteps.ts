import type { Phase } from '@throughline/backstage-plugin-common';
import {
  checksInCycles,
  type CheckDefinition,
  type WorkloadDefinition,
} from '@throughline/backstage-plugin-spec';
import {
  deliverySteps,
  workloadDeployStep,
  type DeployShape,
} from '../../drivers/deploySteps';
import type { Snapshot } from '../releases/types';
import {
  CHECK_LISTS,
  definitionsOf,
  isBeforeDeploy,
  type CheckList,
  type CheckLists,
} from './checkLists';
import type {
  CheckStep,
  DriverStep,
  GroupStep,
  StageKey,
  Step,
  Subject,
} from './types';

const NOT_STARTED = { state: 'Pending', reason: 'not started' } as const;
const ROLLBACK = 'not run: this is a rollback';

export interface StepsInput extends StageKey {
  snapshot: Snapshot;
  target: DeployShape;
  /** In an observed stage: each workload's object. */
  subjects?: Map<string, Subject>;
  /** What guards the way forward must not bar the way back, so pre-checks are then skipped. */
  rollback?: boolean;
  newSpanId(): string;
}

/** The steps of a rollout, each with its span id, so that no id can change later. Phases with no work are left out. */
export function buildSteps({
  app,
  stage,
  snapshot,
  target,
  subjects,
  rollback,
  newSpanId,
}: StepsInput): GroupStep {
  const { definition } = snapshot;
  const tasks = new Map(definition.tasks.map(task => [task.name, task]));
  const base = (name: string, phase?: Phase, workload?: string) => ({
    id: newSpanId(),
    name,
    wave: 0,
    phase,
    workload,
    ...NOT_STARTED,
  });

  function checkStep(
    { kind, phase }: CheckList,
    name: string,
    listed: Listed,
    workload?: string,
  ): CheckStep {
    const check = listed.checks.get(name);
    const fault = check
      ? explainBadNeeds(check, listed)
      : (snapshot.faults?.find(
          other => other.kind === kind && other.name === name,
        )?.reason ??
        `no ${kind} has that name. Define it in the app's source, and retry`);
    const step = {
      ...base(name, phase, workload),
      phase,
      needs: fault ? undefined : check?.needs,
      blocking: check?.blocking,
      fault,
      ...(check?.stages?.includes(stage) === false && {
        state: 'Skipped' as const,
        reason: `not run: it is only for ${check.stages.join(', ')}`,
      }),
      ...(rollback &&
        isBeforeDeploy({ phase }) && {
          state: 'Skipped' as const,
          reason: ROLLBACK,
        }),
    };
    if (kind === 'evaluation') return { ...step, kind, attemptCount: 0 };
    const keepForSeconds = tasks.get(name)?.keepForSeconds;
    return { ...step, kind, attempts: [], keepForSeconds };
  }

  function around(deploy: Step, lists: CheckLists, workload?: string): Step[] {
    const phasesOf = (list: CheckList): GroupStep[] => {
      const names = lists[list.key] ?? [];
      if (names.length === 0) return [];
      const listed = listOf(names, definitionsOf(definition, list.kind));
      const children = names.map(name =>
        checkStep(list, name, listed, workload),
      );
      const skipped = children.every(({ state }) => state === 'Skipped');
      return [
        {
          ...base(list.phase, list.phase, workload),
          ...(skipped && {
            state: 'Skipped',
            reason:
              rollback && isBeforeDeploy(list)
                ? ROLLBACK
                : 'not run: no check is for this stage',
          }),
          kind: 'phase',
          children,
        },
      ];
    };
    return [
      ...CHECK_LISTS.filter(isBeforeDeploy).flatMap(phasesOf),
      deploy,
      ...CHECK_LISTS.filter(list => !isBeforeDeploy(list)).flatMap(phasesOf),
    ].map((step, wave) => ({ ...step, wave }));
  }

  const deliveries = deliverySteps(target, name => base(name, 'deploy'));

  function workloadStep({ name, context }: WorkloadDefinition): GroupStep {
    const deploy = {
      ...workloadDeployStep(target, subjects?.get(name), step =>
        base(step, 'deploy', name),
      ),
      after: deliveries.length > 0 ? deliveries.map(({ id }) => id) : undefined,
    };
    return {
      ...base(name, 'deploy', name),
      kind: 'workload',
      children: around(deploy, context, name),
    };
  }

  // One commit or sync holds all workloads, so it waits for the pre-checks of each.
  const workloads = definition.workloads.map(workloadStep);
  const preChecks = workloads.flatMap(({ children }) =>
    children.filter(isBeforeDeploy),
  );
  const delivery = deliveries.map((step, index) => ({
    ...step,
    after: [...preChecks, ...deliveries.slice(0, index)].map(({ id }) => id),
  }));

  return {
    ...base(`${app} ${stage}`),
    kind: 'rollout',
    reason: 'Waiting for the loop to pick it up',
    children: around(
      {
        ...base('deploy', 'deploy'),
        kind: 'phase',
        children: [...delivery, ...workloads],
      },
      definition.context,
    ),
  };
}

/** The checks of one list that are defined. */
interface Listed {
  checks: Map<string, CheckDefinition>;
  inCycles: Set<string>;
}

function listOf(names: string[], definitions: CheckDefinition[]): Listed {
  const wanted = new Set(names);
  const checks = new Map(
    definitions
      .filter(({ name }) => wanted.has(name))
      .map(check => [check.name, check]),
  );
  return { checks, inCycles: checksInCycles(checks) };
}

/** Lint finds these within one source. A discovered app's lists and definitions can come from several. */
function explainBadNeeds(
  check: CheckDefinition,
  { checks, inCycles }: Listed,
): string | undefined {
  const absent = check.needs?.find(need => !checks.has(need));
  if (absent) return `it needs ${absent}, which is not in its list. Add that`;
  return inCycles.has(check.name)
    ? 'its needs lead back to itself. Remove the cycle'
    : undefined;
}

/** Comes after all workloads, so that a failed deploy removes nothing. */
export function pruneStep(id: string): DriverStep {
  return {
    id,
    kind: 'prune',
    name: 'prune',
    wave: 1,
    phase: 'deploy',
    ...NOT_STARTED,
  };
}
