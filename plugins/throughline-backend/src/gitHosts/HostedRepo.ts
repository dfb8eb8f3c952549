import type { RepoHistory } from './history/types';
import type { RepoReports, TakeWrite } from './reports/types';

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  headCommit: string;
  /** What the merge put on the base branch. */
  mergeCommit?: string;
  /** In ISO 8601, by the host's clock. */
  mergedAt?: string;
}

export interface NewPullRequest {
  head: string;
  base: string;
  title: string;
  /** Markdown. */
  body: string;
}

/** Where a branch or tag was, and the ETag of that answer. */
export interface RefState {
  commit: string;
  etag?: string;
}

/**
 * One repo on a Git host, with the credentials of Backstage's integrations. Every call has a deadline. It throws
 * `StepDelay` for what may pass (an outage, a rate limit), and `StepFailure` for a refusal.
 */
export interface HostedRepo {
  /** For people. */
  url: string;
  cloneUrl: string;
  commitUrl(commit: string): string;
  history: RepoHistory;
  hasDeployments: boolean;
  reports(takeWrite: TakeWrite): RepoReports;
  /** For Git over HTTP. */
  gitCredentials(): Promise<
    { username: string; password?: string } | undefined
  >;
  /** In any state, newest first. */
  findPullRequests(branches: {
    head: string;
    base: string;
  }): Promise<PullRequest[]>;
  getPullRequest(number: number): Promise<PullRequest>;
  /** Why an open pull request cannot be merged now, a clause each, as far as the host shows it. */
  obstaclesTo(number: number): Promise<string[]>;
  /** Gives the open one if those branches already have one. */
  openPullRequest(request: NewPullRequest): Promise<PullRequest>;
  /** Does nothing unless it is open. */
  closePullRequest(number: number, comment: string): Promise<void>;
  /** The commit that a branch is at. Undefined if there is no such branch. */
  headOf(branch: string): Promise<string | undefined>;
  /** A commit's full id, from one that may be abbreviated. Undefined if the repo lacks it. */
  findCommit(commit: string): Promise<string | undefined>;
  /** The commit of a branch, a tag, an abbreviated commit or `HEAD`. Undefined if the host shows no such ref, or no such repo. */
  lookUp(ref: string, last?: RefState): Promise<RefState | undefined>;
  /** Passes on a commit's tar.gz. The host may leave out what is not in `folder`. Undefined if it has nothing there. */
  readArchive<T>(
    archive: { commit: string; folder?: string },
    read: (bytes: AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T | undefined>;
  /** Whether one commit is the other, or in its history. Both are full ids of commits that exist. */
  contains(descendant: string, ancestor: string): Promise<boolean>;
  /** Does nothing if the branch exists. */
  createBranch(name: string, commit: string): Promise<void>;
  /** Does nothing if there is no such branch. */
  deleteBranch(name: string): Promise<void>;
}
