import type { StageMemory, Target } from '../../model/rollouts/types';

/**
 * Names every cluster that a stage's turn may wait for: its own, Argo CD's, and any that it has left things in.
 * Stages share workers only if these are the same, so a cluster that hangs delays no stage that can do without it.
 */
export function laneOf(
  { cluster, argocd }: Pick<Target, 'cluster' | 'argocd'>,
  { inventory, jobs }: Pick<StageMemory, 'inventory' | 'jobs'>,
): string {
  const others = [...(argocd ? [argocd] : []), ...inventory, ...jobs];
  return [...new Set([cluster, ...others.map(other => other.cluster)])]
    .sort()
    .join(' ');
}
