import { isFinished } from '@throughline/backstage-plugin-common';
import { leavesOf } from '../../model/rollouts/tree';
import type { Rollout } from '../../model/rollouts/types';
import { branchOf } from './names';
import type { Withdrawal } from './types';

/** What a rollout that has just ended may have left on the Git host. A step that never reported may still have pushed. */
export function withdrawalsOf(before: Rollout, after: Rollout): Withdrawal[] {
  const { git } = after.target;
  if (!git?.pullRequest || isFinished(before.state) || !isFinished(after.state))
    return [];
  const steps = leavesOf(after.root);
  const commit = steps.find(step => step.kind === 'commit');
  if (commit?.startedAt === undefined || commit.revision) return [];
  const merged = steps.some(step => step.kind === 'merge' && step.revision);
  return [
    {
      repo: git.repo,
      head: branchOf(after),
      base: git.branch,
      comment: merged ? undefined : after.reason,
    },
  ];
}
