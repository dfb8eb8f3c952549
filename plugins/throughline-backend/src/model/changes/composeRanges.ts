import { CHANGE_LIMITS } from './limits';
import type { Commit, CommitRange, RangeKey } from './types';

/** A stored range, without its commits. */
export interface RangeOutline extends RangeKey {
  partial: boolean;
  size: number;
}

export interface Leg {
  range: RangeOutline;
  /** From its head to its base. */
  backward: boolean;
}

/** The fewest stored ranges that lead from one commit to another, so that the Git host need not be asked. */
export function findPath(
  stored: RangeOutline[],
  { repo, base, head }: RangeKey,
): Leg[] | undefined {
  const legsFrom = new Map<string, Leg[]>();
  let direct: Leg[] | undefined;
  for (const range of stored.filter(each => each.repo === repo))
    for (const backward of [false, true]) {
      const leg = { range, backward };
      const [start, end] = endsOf(leg);
      if (start === base && end === head) direct ??= [leg];
      if (range.partial || !range.base) continue;
      legsFrom.set(start, [...(legsFrom.get(start) ?? []), leg]);
    }

  // A map's iterator also visits what is added on the way.
  const reached = new Map<string, Leg | undefined>([[base, undefined]]);
  for (const commit of reached.keys())
    for (const leg of legsFrom.get(commit) ?? [])
      if (!reached.has(endsOf(leg)[1])) reached.set(endsOf(leg)[1], leg);
  const path: Leg[] = [];
  for (let leg = reached.get(head); leg; leg = reached.get(endsOf(leg)[0]))
    path.unshift(leg);
  const size = path.reduce((sum, { range }) => sum + range.size, 0);
  return path.length > 0 && size <= CHANGE_LIMITS.composed ? path : direct;
}

function endsOf({ range, backward }: Leg): [string, string] {
  return backward ? [range.head, range.base] : [range.base, range.head];
}

/** What the ranges come to, one after the other. A commit that is taken away and brought back is in neither list. */
export function composeRanges(
  legs: Array<{ range: CommitRange; backward: boolean }>,
): { added: Commit[]; removed: Commit[] } {
  const added = new Map<string, Commit>();
  const removed = new Map<string, Commit>();
  for (const { range, backward } of legs) {
    const [gained, lost] = backward
      ? [range.removed, range.added]
      : [range.added, range.removed];
    for (const commit of lost)
      if (!added.delete(commit.sha)) removed.set(commit.sha, commit);
    for (const commit of [...gained].reverse())
      if (!removed.delete(commit.sha)) added.set(commit.sha, commit);
  }
  return {
    added: [...added.values()].reverse(),
    removed: [...removed.values()],
  };
}
