import { leavesOf } from './tree';
import type { ObserveStep, Rollout, Subject } from './types';

export function observeStepsOf({ root }: Pick<Rollout, 'root'>): ObserveStep[] {
  return leavesOf(root).filter(step => step.kind === 'observe');
}

/** By workload. Empty for a rollout that Throughline deploys. */
export function subjectsOf(
  rollout: Pick<Rollout, 'root'>,
): Map<string, Subject> {
  return new Map(
    observeStepsOf(rollout).map(({ workload = '', subject }) => [
      workload,
      subject,
    ]),
  );
}
