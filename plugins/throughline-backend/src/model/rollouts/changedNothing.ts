import { isDelivery, leavesOf } from './tree';
import type { Rollout } from './types';

/** Whether a redeploy has succeeded with nothing to write. A module's step does not tell, so it counts as a write. */
export function changedNothing({
  decision,
  plan,
  root,
}: Pick<Rollout, 'decision' | 'plan' | 'root'>): boolean {
  return (
    decision?.kind === 'redeploy' &&
    root.state === 'Succeeded' &&
    plan !== undefined &&
    plan.workloads.every(({ unchanged }) => unchanged) &&
    leavesOf(root).every(leaf =>
      isDelivery(leaf) && leaf.phase === 'deploy'
        ? leaf.changedNothing || leaf.watches
        : leaf.role !== 'prune',
    )
  );
}
