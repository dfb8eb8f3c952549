import {
  getGiteaRequestOptions,
  type GiteaIntegrationConfig,
} from '@backstage/integration';
import { giteaObstacles } from './giteaObstacles';
import { giteaHistory } from './history/gitea';
import type { Branches, Host, HostApi } from './HostApi';
import type { PullRequest } from './HostedRepo';
import { get, requestJson, unless } from './http';
import { lookUpRef } from './lookUpRef';
import { giteaReports } from './reports/gitea';
import { RepoRoutes } from './reports/RepoRoutes';

interface GiteaPull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  merged: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  /** `label` keeps the branch's name after its deletion, and `ref` does not. */
  head: { label: string; sha: string; repo_id: number };
  base: { label: string; repo_id: number };
}

type Request = <T>(method: string, path: string, body?: object) => Promise<T>;

const READER = 'the scope read:repository and read access to the repo';
const WRITER = 'the scope write:repository and write access to the repo';
const BARE_COMMITS = 'stat=false&verification=false&files=false';
const escape = encodeURIComponent;

export function giteaHost(
  config: GiteaIntegrationConfig,
  [owner, repo]: string[],
): Host {
  const { host, baseUrl = `https://${host}`, username, password } = config;
  const headers = {
    ...getGiteaRequestOptions(config).headers,
    'content-type': 'application/json',
  };
  const api = `${baseUrl}/api/v1/repos/${owner}/${repo}`;
  return {
    product: 'Gitea',
    url: `${baseUrl}/${owner}/${repo}`,
    commitPath: 'commit',
    quota: () => host,
    writeRate: { perHour: 18_000, burst: 100 },
    hasDeployments: false,
    rights: {
      read: READER,
      readPullRequests: READER,
      branches: WRITER,
      pullRequests: `${WRITER}, and write:issue to comment`,
      statuses: WRITER,
      deployments: WRITER,
    },
    // With a token as the password, Gitea ignores the name.
    credentials: async () =>
      password ? { username: username ?? 'token', password } : undefined,
    connect: signal => ({
      ...giteaApi(
        async <T>(method: string, path: string, body?: object) =>
          (
            await requestJson<T>(`${api}${path}`, {
              method,
              headers,
              body: body && JSON.stringify(body),
              signal,
            })
          ).body,
      ),
      history: giteaHistory(path =>
        requestJson(`${api}${path}`, { headers, signal }),
      ),
      reports: giteaReports(new RepoRoutes(api, headers, signal)),
      lookUp: (ref, last) =>
        lookUpRef(
          `${api}/git/commits/${escape(ref)}?${BARE_COMMITS}`,
          { headers, signal },
          last,
          body => JSON.parse(body)?.sha,
        ),
      archive: commit =>
        get(`${api}/archive/${commit}.tar.gz`, { headers, signal }),
    }),
  };
}

function giteaApi(
  request: Request,
): Omit<HostApi, 'lookUp' | 'archive' | 'history' | 'reports'> {
  return {
    listPullRequests: async branches =>
      (await listPulls(request, branches)).map(toPullRequest),
    getPullRequest: async number =>
      toPullRequest(await request('GET', `/pulls/${number}`)),
    obstaclesTo: number => giteaObstacles(path => request('GET', path), number),
    createPullRequest: async ({ head, base, title, body }) =>
      toPullRequest(
        await request('POST', '/pulls', { head, base, title, body }),
      ),
    async comment(number, body) {
      await request('POST', `/issues/${number}/comments`, { body });
    },
    async closePullRequest(number) {
      await request('PATCH', `/pulls/${number}`, { state: 'closed' });
    },
    headOf: async branch =>
      (
        await request<{ commit: { id: string } }>(
          'GET',
          `/branches/${escape(branch)}`,
        )
      ).commit.id,
    fullCommit: async commit =>
      (
        await request<{ sha: string }>(
          'GET',
          `/git/commits/${escape(commit)}?${BARE_COMMITS}`,
        )
      ).sha,
    async contains(descendant, ancestor) {
      // The route for comparing loads every commit between the two.
      const beyond = await request<unknown[]>(
        'GET',
        `/commits?sha=${escape(ancestor)}&not=${escape(descendant)}&limit=1&${BARE_COMMITS}`,
      );
      return beyond.length === 0;
    },
    async createBranch(name, commit) {
      // Asked first: Gitea answers 500, like an outage, for a commit that it lacks.
      await request('GET', `/git/commits/${escape(commit)}?${BARE_COMMITS}`);
      await request('POST', '/branches', {
        new_branch_name: name,
        old_ref_name: commit,
      });
    },
    async deleteBranch(name) {
      await request('DELETE', `/branches/${escape(name)}`);
    },
    async checkAccess() {
      await request('GET', '');
    },
  };
}

/** Gitea cannot list by head branch. It can name one match, the oldest, and the search goes back only that far. */
async function listPulls(
  request: Request,
  { head, base }: Branches,
): Promise<GiteaPull[]> {
  const oldest = await unless(
    [404],
    request<GiteaPull>('GET', `/pulls/${escape(base)}/${escape(head)}`),
  );
  if (!oldest) {
    // Throws if the 404 was about the repo.
    await request('GET', '');
    return [];
  }
  // By number, since a pull request that is opened meanwhile moves others to the next page.
  const found = new Map([[oldest.number, oldest]]);
  for (let page = 1; ; page++) {
    const pulls = await request<GiteaPull[]>(
      'GET',
      `/pulls?state=all&base_branch=${escape(base)}&limit=50&page=${page}`,
    );
    for (const pull of pulls) found.set(pull.number, pull);
    if (pulls.every(({ number }) => number > oldest.number) && pulls.length > 0)
      continue;
    return [...found.values()].filter(
      pull =>
        pull.head.label === head &&
        pull.base.label === base &&
        pull.head.repo_id === pull.base.repo_id,
    );
  }
}

function toPullRequest(pull: GiteaPull): PullRequest {
  const common = {
    number: pull.number,
    url: pull.html_url,
    headCommit: pull.head.sha,
  };
  return pull.merged
    ? {
        ...common,
        state: 'merged',
        mergeCommit: pull.merge_commit_sha ?? undefined,
        mergedAt: pull.merged_at ?? undefined,
      }
    : { ...common, state: pull.state };
}
