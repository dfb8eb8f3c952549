import type {
  GithubCredentialsProvider,
  GithubIntegrationConfig,
} from '@backstage/integration';
import { Octokit } from '@octokit/rest';
import { proxiedFetch } from '@throughline/backstage-plugin-node';
import { githubObstacles } from './githubObstacles';
import type { GitHubReplies } from './GitHubReplies';
import { githubHistory } from './history/github';
import type { Host, HostApi } from './HostApi';
import type { PullRequest } from './HostedRepo';
import { get, unless } from './http';
import { lookUpRef } from './lookUpRef';
import { githubReports } from './reports/github';
import { RepoRoutes } from './reports/RepoRoutes';

const SILENT = () => undefined;
/** The next, 2026-03-10, does not say which commit a pull request was merged as. */
const API_VERSION = { 'x-github-api-version': '2022-11-28' };

/** What all repos share. */
export interface GitHubAccess {
  provider: GithubCredentialsProvider;
  replies: GitHubReplies;
}

export function githubHost(
  {
    host,
    apiBaseUrl = `https://${host}/api/v3`,
    apps = [],
  }: GithubIntegrationConfig,
  { provider, replies }: GitHubAccess,
  [owner, repo]: string[],
): Host {
  const url = `${new URL(apiBaseUrl).protocol}//${host}/${owner}/${repo}`;
  let asApp = apps.length > 0;
  return {
    product: 'GitHub',
    url,
    commitPath: 'commit',
    // Each installation of an app has its own limit. A token has one for all owners.
    quota: () => (asApp ? `${host}/${owner.toLowerCase()}` : host),
    // GitHub lets one account create 80 things a minute, and 500 an hour.
    writeRate: { perHour: 350, burst: 50 },
    hasDeployments: true,
    rights: {
      read: 'the permission Contents: read, or the scope repo',
      branches: 'the permission Contents: write, or the scope repo',
      pullRequests: 'the permission Pull requests: write, or the scope repo',
      readPullRequests: 'the permission Pull requests: read, or the scope repo',
      statuses: 'the permission Commit statuses: write, or the scope repo',
      deployments: 'the permission Deployments: write, or the scope repo',
    },
    async credentials() {
      const { token, type } = await provider.getCredentials({ url });
      asApp = type === 'app';
      return token
        ? { username: 'x-access-token', password: token }
        : undefined;
    },
    connect: (signal, auth) => ({
      ...sourceApi(`${apiBaseUrl}/repos/${owner}/${repo}`, signal, auth),
      reports: githubReports(
        new RepoRoutes(
          `${apiBaseUrl}/repos/${owner}/${repo}`,
          headersFor(auth),
          signal,
        ),
      ),
      ...githubApi(
        replies.serve(wholeReplies(clientOf(apiBaseUrl, signal, auth)), auth),
        { owner, repo },
      ),
    }),
  };
}

function headersFor(token: string | undefined): Record<string, string> {
  return { ...API_VERSION, ...(token && { authorization: `token ${token}` }) };
}

function clientOf(
  baseUrl: string,
  signal: AbortSignal,
  auth: string | undefined,
): Octokit {
  const octokit = new Octokit({
    baseUrl,
    auth,
    request: { signal, fetch: proxiedFetch },
    log: { debug: SILENT, info: SILENT, warn: SILENT, error: SILENT },
  });
  octokit.hook.before('request', ({ headers }) => {
    Object.assign(headers, API_VERSION);
  });
  return octokit;
}

type SourceApi = Pick<HostApi, 'lookUp' | 'archive'>;

function sourceApi(
  repo: string,
  signal: AbortSignal,
  token: string | undefined,
): SourceApi {
  const headers = headersFor(token);
  return {
    lookUp: (ref, last) =>
      lookUpRef(
        `${repo}/commits/${encodeURIComponent(ref)}`,
        {
          headers: { ...headers, accept: 'application/vnd.github.sha' },
          signal,
        },
        // This media type's ETag is the commit, so the request is free even after a restart, or with an app's next token.
        last && { ...last, etag: last.etag ?? `"${last.commit}"` },
        body => body.trim(),
      ),
    archive: commit => get(`${repo}/tarball/${commit}`, { headers, signal }),
  };
}

/** For a reply that broke off, or a proxy's page, Octokit gives text where its types promise an object. */
function wholeReplies(octokit: Octokit): Octokit {
  octokit.hook.after('request', ({ data }) => {
    if (typeof data === 'string') throw new SyntaxError('It is not JSON');
  });
  return octokit;
}

function githubApi(
  octokit: Octokit,
  repo: { owner: string; repo: string },
): Omit<HostApi, keyof SourceApi | 'reports'> {
  const { git, issues, pulls, repos } = octokit.rest;
  return {
    history: githubHistory(octokit, repo),
    listPullRequests: async ({ head, base }) =>
      (
        await octokit.paginate(pulls.list, {
          ...repo,
          // GitHub ignores a head that names no owner.
          head: `${repo.owner}:${head}`,
          base,
          state: 'all',
          per_page: 100,
        })
      ).map(toPullRequest),
    getPullRequest: async number =>
      toPullRequest((await pulls.get({ ...repo, pull_number: number })).data),
    obstaclesTo: number => githubObstacles(octokit, repo, number),
    createPullRequest: async ({ head, base, title, body }) =>
      toPullRequest(
        (await pulls.create({ ...repo, head, base, title, body })).data,
      ),
    async comment(number, body) {
      await issues.createComment({ ...repo, issue_number: number, body });
    },
    async closePullRequest(number) {
      await pulls.update({ ...repo, pull_number: number, state: 'closed' });
    },
    headOf: async branch =>
      (await git.getRef({ ...repo, ref: `heads/${branch}` })).data.object.sha,
    fullCommit: async ref =>
      (await repos.getCommit({ ...repo, ref, per_page: 1 })).data.sha,
    async contains(descendant, ancestor) {
      // 404: they share no history.
      const compared = await unless(
        [404],
        repos.compareCommitsWithBasehead({
          ...repo,
          basehead: `${descendant}...${ancestor}`,
          per_page: 1,
        }),
      );
      return compared?.data.ahead_by === 0;
    },
    async createBranch(name, sha) {
      await git.createRef({ ...repo, ref: `refs/heads/${name}`, sha });
    },
    async deleteBranch(name) {
      await git.deleteRef({ ...repo, ref: `heads/${name}` });
    },
    async checkAccess() {
      await repos.get(repo);
    },
  };
}

function toPullRequest(pull: {
  number: number;
  html_url: string;
  state: string;
  merged_at: string | null;
  merge_commit_sha: string | null;
  head: { sha: string };
}): PullRequest {
  const common = {
    number: pull.number,
    url: pull.html_url,
    headCommit: pull.head.sha,
  };
  // Before the merge, merge_commit_sha is a trial merge's.
  return pull.merged_at
    ? {
        ...common,
        state: 'merged',
        mergeCommit: pull.merge_commit_sha ?? undefined,
        mergedAt: pull.merged_at,
      }
    : { ...common, state: pull.state === 'open' ? 'open' : 'closed' };
}
