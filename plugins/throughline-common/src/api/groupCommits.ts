import type { Changes, Commit } from './types';

/** A pull request with its commits, or a commit that came without one. */
export interface CommitGroup {
  /** Such as `#12`, or an abbreviated commit. */
  label: string;
  isPullRequest: boolean;
  url: string;
  title: string;
  /** Whoever opened the pull request comes first. */
  authors: string[];
  /** That of its earliest commit. Absent if the Git host gave no time. */
  authoredAt?: string;
  tickets: Commit['tickets'];
  workloads: string[];
  commits: Commit[];
}

export interface RepoCommits {
  url: string;
  /** Such as `acme/shop`. */
  name: string;
  groups: CommitGroup[];
}

/** By repo and then by pull request, each in the order of its first commit in the list. */
export function groupCommits(commits: Commit[]): RepoCommits[] {
  return groupBy(commits, ({ repo }) => repo).map(ofRepo => ({
    url: ofRepo[0].repo,
    name: repoName(ofRepo[0].repo),
    groups: groupBy(ofRepo, each => each.pullRequest?.url ?? each.sha).map(
      toGroup,
    ),
  }));
}

/** Such as `acme/shop`, from a repo's URL. */
export function repoName(url: string): string {
  return url.replace(/^https?:\/\/[^/]+\//, '');
}

/** Such as "5 commits, 2 pull requests". `total` counts those too that the list leaves out. */
export function countCommits(commits: Commit[], total: number): string {
  const count = (n: number, noun: string) =>
    `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
  const pulls = new Set(commits.flatMap(each => each.pullRequest?.url ?? []));
  const bound = total > commits.length ? 'at least ' : '';
  return pulls.size > 0
    ? `${count(total, 'commit')}, ${bound}${count(pulls.size, 'pull request')}`
    : count(total, 'commit');
}

/** Whether there is no commit to show, and no fault to tell of. Only someone who has asked for the commits needs to hear why. */
export function namesNoCommits(changes: Changes): boolean {
  return (
    changes.total + changes.removedTotal === 0 &&
    !changes.pending &&
    (changes.untracked ?? changes.notes.length === 0)
  );
}

function toGroup(commits: Commit[]): CommitGroup {
  const [{ pullRequest, sha, url, subject }] = commits;
  const times = commits
    .map(each => each.authoredAt)
    .filter(time => Date.parse(time) > 0)
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  const authors = commits.flatMap(({ author, coAuthors = [] }) => [
    author,
    ...coAuthors,
  ]);
  return {
    label: pullRequest ? `#${pullRequest.number}` : sha.slice(0, 7),
    isPullRequest: pullRequest !== undefined,
    url: pullRequest?.url ?? url,
    title: pullRequest?.title ?? subject,
    authors: [...new Set([pullRequest?.author ?? [], authors].flat())],
    authoredAt: times.at(0),
    tickets: groupBy(
      commits.flatMap(each => each.tickets),
      ticket => ticket.url,
    ).map(([ticket]) => ticket),
    workloads: [...new Set(commits.flatMap(each => each.workloads))],
    commits,
  };
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items)
    groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}
