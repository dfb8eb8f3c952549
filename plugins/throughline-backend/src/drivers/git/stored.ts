import type { GroupStep } from '../../model/rollouts/steps';
import { isDelivery, leavesOf } from '../../model/rollouts/tree';
import type { Target } from '../../model/rollouts/types';
import type { CommitStep, GitDestination } from './types';

export const GIT_DRIVER = 'git';

/** Undefined if the stage does not write to Git. */
export function gitOf({
  destinations,
}: Pick<Target, 'destinations'>): GitDestination | undefined {
  return destinations[GIT_DRIVER] as GitDestination | undefined;
}

/** Undefined if the rollout makes no commit. */
export function commitStepOf(root: GroupStep): CommitStep | undefined {
  return leavesOf(root)
    .filter(isDelivery)
    .find(({ kind }) => kind === 'commit');
}
