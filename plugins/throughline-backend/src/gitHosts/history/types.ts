import type { Person } from '../../model/changes/types';

export interface HostCommit {
  sha: string;
  parents: string[];
  message: string;
  author: Person;
  authoredAt: number;
  committedAt: number;
}

export interface HostPullRequest {
  number: number;
  url: string;
  title: string;
  /** Its description and its branch's name, which may name tickets. */
  notes: string;
  author: Person;
  state: 'open' | 'merged' | 'closed';
  headCommit: string;
  /** What the merge put on the base branch. */
  mergeCommit?: string;
  /** GitLab squashes first, and may then merge that commit with another. */
  squashCommit?: string;
}

/** A repo's past. Lists are newest first, and may be longer than `atLeast`. */
export interface RepoHistory {
  /** Undefined if the repo lacks it. The id may be abbreviated. */
  commit(id: string): Promise<HostCommit | undefined>;
  /** What `head` has and `base` lacks. Both are full ids of commits that exist. */
  between(base: string, head: string, atLeast: number): Promise<HostCommit[]>;
  pullRequest(number: number): Promise<HostPullRequest | undefined>;
  /** The merged one that brought a commit. Gitea knows only the commit that a merge left at the top. */
  pullRequestOf(sha: string): Promise<HostPullRequest | undefined>;
  /** As they were before any squash or rebase. */
  commitsOf(pullRequest: number, atLeast: number): Promise<HostCommit[]>;
}

/** The same as the host's routes have it: what is not there throws. */
export interface HistoryApi extends Omit<
  RepoHistory,
  'commit' | 'pullRequest'
> {
  commit(id: string): Promise<HostCommit>;
  pullRequest(number: number): Promise<HostPullRequest>;
}
