import type { Store } from '../../database/Store';
import { composeRanges, findPath } from '../../model/changes/composeRanges';
import type {
  ChangeList,
  Commit,
  CommitRange,
  ListedCommit,
} from '../../model/changes/types';
import {
  nameOf,
  wantedRanges,
  type Sides,
  type WantedRange,
} from '../../model/changes/wantedRanges';

export interface StoredChanges {
  list: ChangeList;
  /** What the Git host has not been asked, or has not answered. */
  missing: WantedRange[];
  /** What it may answer better from `staleAt` on. */
  doubtful: Array<WantedRange & { staleAt: number }>;
}

const PENDING = 'The Git host has not listed the commits yet.';

/** The changes as far as the database has them. It calls nothing outside. */
export async function readStoredChanges(
  store: Store,
  sides: Sides,
): Promise<StoredChanges> {
  const { from, to } = sides;
  const ends = { from: from?.id, to: to.id };
  const stored: StoredChanges = {
    list: { ...ends, added: [], removed: [], gaps: [] },
    missing: [],
    doubtful: [],
  };
  const { list, missing, doubtful } = stored;
  if ([from, to].some(each => each && each.sourceRepo === undefined))
    return { ...stored, list: { ...list, gaps: [PENDING], pending: true } };

  const { ranges, gaps } = wantedRanges(sides);
  const outlines =
    ranges.length > 0 ? await store.commitRanges.outlines(to.app) : [];
  const added = new Map<string, ListedCommit>();
  const removed = new Map<string, ListedCommit>();
  for (const wanted of ranges) {
    const path = findPath(outlines, wanted) ?? [];
    const contents = await store.commitRanges.getMany(
      to.app,
      path.map(({ range }) => range),
    );
    if (path.length === 0 || contents.length < path.length) {
      missing.push(wanted);
      continue;
    }
    const byName = new Map(contents.map(range => [nameOf(range), range]));
    const legs = path.flatMap(({ range: outline, backward }) => {
      const range = byName.get(nameOf(outline));
      return range ? { range, backward } : [];
    });
    const composed = composeRanges(legs);
    collect(added, composed.added, wanted);
    if (from) collect(removed, composed.removed, wanted);
    gaps.push(...contents.flatMap(({ gap }) => gap ?? []));
    doubtful.push(...contents.flatMap(range => doubtOf(range, wanted)));
  }
  if (missing.length > 0) {
    gaps.push(PENDING);
    list.pending = true;
  }
  if (ranges.length === 0 && gaps.length > 0) list.untracked = true;
  list.added = [...added.values()];
  list.removed = [...removed.values()];
  list.gaps = [...new Set(gaps)];
  return stored;
}

function collect(
  listed: Map<string, ListedCommit>,
  commits: Commit[],
  { url, repo, workloads }: WantedRange,
): void {
  for (const commit of commits) {
    const key = `${repo} ${commit.sha}`;
    const others = listed.get(key)?.workloads ?? [];
    listed.set(key, {
      ...commit,
      repo: url,
      workloads: [...new Set([...others, ...workloads])],
    });
  }
}

function doubtOf(
  { base, head, staleAt }: CommitRange,
  wanted: WantedRange,
): StoredChanges['doubtful'] {
  return staleAt === undefined ? [] : [{ ...wanted, base, head, staleAt }];
}
