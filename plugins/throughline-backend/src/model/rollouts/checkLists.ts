import type { Phase } from '@throughline/backstage-plugin-common';
import type {
  AppContext,
  AppDefinition,
  CheckDefinition,
} from '@throughline/backstage-plugin-spec';
import type { CheckStep } from './types';

/** A context's lists of checks, in the order that they run. */
export const CHECK_LISTS = [
  { key: 'preDeploymentTasks', phase: 'pre-tasks', kind: 'task' },
  {
    key: 'preDeploymentEvaluations',
    phase: 'pre-evaluations',
    kind: 'evaluation',
  },
  { key: 'postDeploymentTasks', phase: 'post-tasks', kind: 'task' },
  {
    key: 'postDeploymentEvaluations',
    phase: 'post-evaluations',
    kind: 'evaluation',
  },
  { key: 'promotionTasks', phase: 'promotion-tasks', kind: 'task' },
] as const satisfies Array<{
  key: keyof AppContext;
  phase: Phase;
  kind: CheckStep['kind'];
}>;

export type CheckList = (typeof CHECK_LISTS)[number];

/** An app's context, or a workload's. */
export type CheckLists = Partial<Pick<AppContext, CheckList['key']>>;

export function definitionsOf(
  { tasks, evaluations = [] }: Pick<AppDefinition, 'tasks' | 'evaluations'>,
  kind: CheckStep['kind'],
): CheckDefinition[] {
  return kind === 'task' ? tasks : evaluations;
}

export function isBeforeDeploy({ phase }: { phase?: Phase }): boolean {
  return phase === 'pre-tasks' || phase === 'pre-evaluations';
}
