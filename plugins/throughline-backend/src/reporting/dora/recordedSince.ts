import type { PastRollout } from '../../model/history';

export interface Retention {
  count: number;
  ageMs: number;
}

/** Since when retention has left all of a stage's rollouts, given one app's history, oldest first. */
export function recordedSince(
  history: PastRollout[],
  stage: string,
  { count, ageMs }: Retention,
  now: number,
): number {
  // An app's rollouts are numbered from 1, so only a removal leaves a gap.
  if (history.length >= (history.at(-1)?.sequence ?? 0)) return -Infinity;
  const oldestKept = history.filter(one => one.stage === stage).at(-count);
  return Math.max(oldestKept?.createdAt ?? -Infinity, now - ageMs);
}
