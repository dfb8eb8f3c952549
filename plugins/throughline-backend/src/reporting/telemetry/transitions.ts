import { changedSteps } from '../../model/rollouts/changedSteps';
import type { Step } from '../../model/rollouts/steps';
import type { Rollout } from '../../model/rollouts/types';

export interface Transition {
  step: Step;
  edge: 'started' | 'ended';
  at: number;
}

/** The steps that a change starts or ends, in the order that it happened. A skipped step does neither. */
export function transitionsOf(
  before: Rollout | undefined,
  after: Rollout,
): Transition[] {
  const earlier = new Map(
    changedSteps(before?.root, after.root).map(change => [
      change.step,
      change.before,
    ]),
  );
  const visit = (step: Step): Transition[] => {
    const { startedAt, finishedAt } = step;
    const was = earlier.get(step);
    if (startedAt === undefined) return [];
    const inside =
      'children' in step
        ? step.children.filter(child => earlier.has(child)).flatMap(visit)
        : [];
    if (was?.startedAt === undefined)
      inside.unshift({ step, edge: 'started', at: startedAt });
    if (finishedAt !== undefined && was?.finishedAt === undefined)
      inside.push({ step, edge: 'ended', at: finishedAt });
    return inside;
  };
  return visit(after.root);
}
