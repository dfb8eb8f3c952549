import type {
  CommitSchema,
  Commits,
  MergeRequests,
  MergeRequestSchema,
} from '@gitbeaker/rest';
import type { HistoryApi, HostCommit, HostPullRequest } from './types';

const PAGE = 100;

export function gitlabHistory(
  project: string,
  commits: Commits,
  requests: MergeRequests,
): HistoryApi {
  const pages = (atLeast: number) => ({
    perPage: PAGE,
    maxPages: Math.ceil(atLeast / PAGE),
  });
  return {
    commit: async id =>
      toHostCommit(await commits.show(project, id, { stats: false })),
    // The route for comparing has no pages, and sends every diff.
    between: async (base, head, atLeast) =>
      (
        await commits.all(project, {
          refName: `${base}..${head}`,
          ...pages(atLeast),
        })
      ).map(toHostCommit),
    pullRequest: async number =>
      toHostPullRequest(await requests.show(project, number)),
    pullRequestOf: async sha =>
      (await commits.allMergeRequests(project, sha))
        .map(toHostPullRequest)
        // It lists each one that has the commit. The first to be opened brought it.
        .sort((a, b) => a.number - b.number)
        .find(({ state }) => state === 'merged'),
    commitsOf: async (number, atLeast) =>
      (await requests.allCommits(project, number, pages(atLeast))).map(
        toHostCommit,
      ),
  };
}

function toHostCommit(commit: CommitSchema): HostCommit {
  return {
    sha: commit.id,
    parents: commit.parent_ids ?? [],
    message: commit.message,
    author: { name: commit.author_name, email: commit.author_email },
    authoredAt: Date.parse(commit.authored_date ?? commit.created_at) || 0,
    committedAt: Date.parse(commit.committed_date ?? commit.created_at) || 0,
  };
}

function toHostPullRequest(request: MergeRequestSchema): HostPullRequest {
  const { iid, title, state, sha, author } = request;
  const common = {
    number: iid,
    url: request.web_url,
    title,
    notes: `${request.source_branch}\n${request.description ?? ''}`,
    author: { name: author.name, login: author.username },
    headCommit: sha,
  };
  if (state !== 'merged')
    return { ...common, state: state === 'closed' ? 'closed' : 'open' };
  // A fast-forward makes no merge commit.
  const mergeCommit =
    request.merge_commit_sha ?? request.squash_commit_sha ?? sha;
  const squashCommit = request.squash_commit_sha ?? undefined;
  return { ...common, state, mergeCommit, squashCommit };
}
