import type { Target } from '../../model/rollouts/types';
import type { StageMemory } from '../../model/stages';

/**
 * Names every cluster that a stage's turn may wait for: its own, its drivers', and any that it has left things in.
 * Stages share workers only if these are the same, so a cluster that hangs delays no stage that can do without it.
 */
export function laneOf(
  { cluster, otherClusters }: Pick<Target, 'cluster' | 'otherClusters'>,
  { inventory, cleanUps }: Pick<StageMemory, 'inventory' | 'cleanUps'>,
): string {
  const left = [...inventory, ...cleanUps].flatMap(each => each.cluster ?? []);
  return [...new Set([cluster, ...otherClusters, ...left])].sort().join(' ');
}
