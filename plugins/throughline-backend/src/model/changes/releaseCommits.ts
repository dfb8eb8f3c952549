import type { Release } from '../releases/types';
import { repoKey } from '../repoKey';
import type { ListedCommit } from './types';

export interface ReleaseCommit {
  /** A key. */
  repo: string;
  sha: string;
  pullRequest?: number;
  /** Absent unless it counts toward the lead time. */
  authoredAt?: number;
}

/** Every id by which someone may look for what a release has brought. Each piece of work has its time once. */
export function releaseCommits(
  { snapshot }: Release,
  added: ListedCommit[],
): ReleaseCommit[] {
  const timed = (authoredAt: number, counts: boolean) =>
    counts && authoredAt > 0 && !snapshot.offBranch ? authoredAt : undefined;
  return added.flatMap(commit => {
    const { sha, isMerge, replaced = [] } = commit;
    const common = {
      repo: repoKey(commit.repo),
      pullRequest: commit.pullRequest?.number,
    };
    const isSquash =
      replaced.length > 0 && !replaced.some(({ rebased }) => rebased);
    return [
      {
        ...common,
        sha,
        authoredAt: timed(commit.authoredAt, !isMerge && !isSquash),
      },
      ...replaced.map(original => ({
        ...common,
        sha: original.sha,
        authoredAt: timed(original.authoredAt, isSquash),
      })),
    ];
  });
}
