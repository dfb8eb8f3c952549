import { changedNothing } from './changedNothing';
import { warningsOf } from './reasons';
import type { GroupStep } from './steps';
import type { Rollout } from './types';

/** The rollout with new steps, and the state and reason that follow from them. */
export function withRoot<R extends Omit<Rollout, 'state' | 'reason'>>(
  rollout: R,
  root: GroupStep,
): R & Rollout {
  if (root.state === 'Skipped')
    throw new Error(
      'A rollout starts when it is created, so it cannot be skipped.',
    );
  const warnings = warningsOf(root);
  return {
    ...rollout,
    root,
    state: root.state,
    reason: changedNothing({ ...rollout, root })
      ? ['Nothing changed', root.reason].filter(Boolean).join(': ')
      : root.reason,
    finishedAt: root.finishedAt,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}
