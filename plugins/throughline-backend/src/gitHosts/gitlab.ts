import type { GitLabIntegrationConfig } from '@backstage/integration';
import { createRequesterFn } from '@gitbeaker/requester-utils';
import {
  Branches,
  Commits,
  MergeRequestNotes,
  MergeRequests,
  Projects,
  Repositories,
} from '@gitbeaker/rest';
import { gitlabObstacles } from './gitlabObstacles';
import { gitlabHistory } from './history/gitlab';
import type { Host, HostApi } from './HostApi';
import type { PullRequest } from './HostedRepo';
import { get, requestJson, unless } from './http';
import { lookUpRef } from './lookUpRef';
import { gitlabReports } from './reports/gitlab';
import { RepoRoutes } from './reports/RepoRoutes';

const REPORTER = 'the scope read_api and the role Reporter';
const DEVELOPER = 'the scope api and the role Developer';

export function gitlabHost(
  { host, baseUrl, apiBaseUrl, token }: GitLabIntegrationConfig,
  path: string[],
): Host {
  const project = path.join('/');
  const routes = `${apiBaseUrl}/projects/${encodeURIComponent(project)}`;
  const repository = `${routes}/repository`;
  const headers: Record<string, string> = token
    ? { authorization: `Bearer ${token}` }
    : {};
  return {
    product: 'GitLab',
    url: `${baseUrl}/${project}`,
    commitPath: '-/commit',
    quota: () => host,
    archivesPerMinute: 5,
    // GitLab.com takes 60 comments a minute.
    writeRate: { perHour: 1_800, burst: 25 },
    hasDeployments: true,
    rights: {
      read: REPORTER,
      readPullRequests: REPORTER,
      branches: DEVELOPER,
      pullRequests: DEVELOPER,
      statuses: DEVELOPER,
      deployments: `${DEVELOPER}, and the right to deploy to the environment if it is protected`,
    },
    credentials: async () =>
      token ? { username: 'oauth2', password: token } : undefined,
    connect: signal => ({
      ...gitlabApi(project, {
        // GitLab takes every kind of access token as a bearer token.
        ...(token && { oauthToken: token }),
        requesterFn: requesterFor(apiBaseUrl, signal),
      }),
      reports: gitlabReports(new RepoRoutes(routes, headers, signal)),
      lookUp: (ref, last) =>
        lookUpRef(
          `${repository}/commits/${encodeURIComponent(ref)}?stats=false`,
          { headers, signal },
          last,
          body => JSON.parse(body)?.id,
        ),
      archive: (sha, folder) =>
        get(
          `${repository}/archive?${new URLSearchParams({ sha, ...(folder && { path: folder }) })}`,
          // GitLab takes the default mode, cors, for hotlinking, and answers 406.
          { headers, signal, mode: 'same-origin' },
        ),
    }),
  };
}

/** Gitbeaker's own repeats a rate-limited request ten times within a second, and drops the headers that say how long to wait. */
function requesterFor(apiBaseUrl: string, signal: AbortSignal) {
  return createRequesterFn(
    async (_, options) => options,
    (endpoint, { prefixUrl, searchParams, method, headers, body } = {}) => {
      // Some resources keep the start of their route in the prefix.
      const start = String(prefixUrl).replace(/^.*\/api\/v4|\/$/g, '');
      const query = searchParams ? `?${searchParams}` : '';
      const init = { method, headers, body, signal } as RequestInit;
      const url = `${apiBaseUrl}${start}/${endpoint}${query}`;
      return requestJson<never>(url, init) as Promise<never>;
    },
  );
}

function gitlabApi(
  project: string,
  client: { oauthToken?: string; requesterFn: ReturnType<typeof requesterFor> },
): Omit<HostApi, 'lookUp' | 'archive' | 'reports'> {
  const options = { ...client, rateLimits: {}, queryTimeout: null };
  const requests = new MergeRequests(options);
  const branches = new Branches(options);
  return {
    history: gitlabHistory(project, new Commits(options), requests),
    listPullRequests: async ({ head, base }) =>
      (
        await requests.all({
          projectId: project,
          sourceBranch: head,
          targetBranch: base,
          perPage: 100,
        })
      )
        // A fork may have a branch of the same name.
        .filter(found => found.source_project_id === found.target_project_id)
        .map(toPullRequest),
    getPullRequest: async number =>
      toPullRequest(await requests.show(project, number)),
    obstaclesTo: async number =>
      gitlabObstacles(await requests.show(project, number)),
    createPullRequest: async ({ head, base, title, body }) =>
      toPullRequest(
        await requests.create(project, head, base, title, {
          description: body,
        }),
      ),
    async comment(number, text) {
      await new MergeRequestNotes(options).create(project, number, text);
    },
    async closePullRequest(number) {
      await requests.edit(project, number, { stateEvent: 'close' });
    },
    headOf: async branch => (await branches.show(project, branch)).commit.id,
    fullCommit: async commit =>
      (await new Commits(options).show(project, commit)).id,
    async contains(descendant, ancestor) {
      // Either status: they share no history.
      const common = await unless(
        [400, 404],
        new Repositories(options).mergeBase(project, [descendant, ancestor]),
      );
      return common?.id === ancestor;
    },
    async createBranch(name, commit) {
      await branches.create(project, name, commit);
    },
    async deleteBranch(name) {
      await branches.remove(project, name);
    },
    async checkAccess() {
      await new Projects(options).show(project);
    },
  };
}

function toPullRequest(request: {
  iid: number;
  web_url: string;
  state: string;
  sha: string;
  merged_at?: string | null;
  merge_commit_sha?: string | null;
  squash_commit_sha?: string | null;
}): PullRequest {
  const { iid: number, web_url: url, sha: headCommit, state } = request;
  if (state !== 'merged')
    // `locked` lasts while a merge is under way.
    return {
      number,
      url,
      headCommit,
      state: state === 'closed' ? 'closed' : 'open',
    };
  // A fast-forward makes no merge commit.
  const mergeCommit =
    request.merge_commit_sha ?? request.squash_commit_sha ?? headCommit;
  const mergedAt = request.merged_at ?? undefined;
  return { number, url, headCommit, state, mergeCommit, mergedAt };
}
