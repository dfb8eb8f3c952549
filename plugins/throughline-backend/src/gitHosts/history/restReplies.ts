import type { HostCommit, HostPullRequest } from './types';

// Gitea's replies have the shape of GitHub's.

type Signature = { name?: string; email?: string; date?: string } | null;

export interface CommitReply {
  sha: string;
  parents: Array<{ sha: string }> | null;
  commit: { message: string; author: Signature; committer: Signature };
  /** The account that the host has for the author's address. */
  author: { login?: string } | null;
}

export interface PullReply {
  number: number;
  html_url: string;
  title: string;
  body: string | null;
  state: string;
  merged_at: string | null;
  merge_commit_sha: string | null;
  user: { login: string; full_name?: string } | null;
  head: { label: string; sha: string };
}

export function toHostCommit({
  sha,
  parents,
  commit: { message, author, committer },
  author: account,
}: CommitReply): HostCommit {
  return {
    sha,
    parents: parents?.map(parent => parent.sha) ?? [],
    message,
    author: { name: author?.name, email: author?.email, login: account?.login },
    authoredAt: Date.parse(author?.date ?? '') || 0,
    committedAt: Date.parse(committer?.date ?? '') || 0,
  };
}

export function toHostPullRequest(pull: PullReply): HostPullRequest {
  const { number, title, body, head, user } = pull;
  const unmerged = pull.state === 'open' ? 'open' : 'closed';
  return {
    number,
    url: pull.html_url,
    title,
    notes: `${head.label}\n${body ?? ''}`,
    author: { login: user?.login, name: user?.full_name || undefined },
    state: pull.merged_at ? 'merged' : unmerged,
    headCommit: head.sha,
    // Before the merge, merge_commit_sha is a trial merge's.
    mergeCommit: (pull.merged_at && pull.merge_commit_sha) || undefined,
  };
}
