// These are stored as JSON. See database/format.ts before changing them.

/** As much as the commit or the Git host says of someone. */
export interface Person {
  name?: string;
  email?: string;
  /** Their account on the Git host. */
  login?: string;
}

export interface Ticket {
  id: string;
  url: string;
}

export interface MergedPullRequest {
  number: number;
  url: string;
  title: string;
  author: Person;
  /** What the merge put on the base branch. */
  mergeCommit: string;
  tickets?: Ticket[];
}

export interface Commit {
  sha: string;
  url: string;
  subject: string;
  author: Person;
  coAuthors?: Person[];
  authoredAt: number;
  /** It has several parents. */
  isMerge?: true;
  tickets?: Ticket[];
  pullRequest?: MergedPullRequest;
  /** The commits of its pull request that a squash or a rebase has left out of the history. */
  replaced?: ReplacedCommit[];
}

export interface ReplacedCommit extends Pick<
  Commit,
  'sha' | 'subject' | 'author' | 'coAuthors' | 'authoredAt'
> {
  /** The history has a copy of it under another id. */
  rebased?: true;
}

/** The commits are spelled as the releases have them, so they may be abbreviated. */
export interface RangeKey {
  /** As `repoKey` gives it. */
  repo: string;
  /** Empty if nothing came before. The range then has only the head and its pull request. */
  base: string;
  head: string;
}

/** How the history of one commit differs from that of another. Both lists are newest first. */
export interface CommitRange extends RangeKey {
  added: Commit[];
  removed: Commit[];
  /** The lists lack commits. */
  partial?: true;
  /** A sentence on what it lacks, and why. */
  gap?: string;
  /** When the Git host may have a better answer. */
  staleAt?: number;
}

/** A repo that a release was made from: its source, or what a workload is built from. */
export interface Origin {
  /** Absent for the source. */
  workload?: string;
  /** A URL. Empty for a source that is not on GitHub, GitLab or Gitea. */
  repo: string;
  commit?: string;
}

export interface ListedCommit extends Commit {
  /** A URL. */
  repo: string;
  /** Those that get it or lose it with their images. Empty if only the source does. */
  workloads: string[];
}

/** What lies between two releases. Both lists are newest first. */
export interface ChangeList {
  from?: number;
  to: number;
  added: ListedCommit[];
  removed: ListedCommit[];
  /** A sentence for each reason why the lists may lack commits. */
  gaps: string[];
  /** One of those is that the Git host has yet to answer. */
  pending?: true;
  /** The releases name nothing that a Git host could be asked for. */
  untracked?: true;
}
