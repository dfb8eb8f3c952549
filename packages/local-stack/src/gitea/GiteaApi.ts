import { randomBytes } from 'node:crypto';
import { waitFor } from '../processes/waitFor';

/** As Gitea's API gives it. */
export interface GiteaPullRequest {
  number: number;
  html_url: string;
  title: string;
  body: string;
  state: 'open' | 'closed';
  merged: boolean;
  merge_commit_sha: string | null;
  head: { label: string; sha: string };
  base: { label: string; sha: string };
}

export interface GiteaCommitOptions {
  branch?: string;
  message?: string;
  /** By default, the administrator. */
  author?: { name: string; email: string };
  /** By default, now. */
  authoredAt?: Date;
}

const PAGE_SIZE = 50;

/** What a person would do in Gitea, done as its administrator. A repo is written `ORG/NAME`. */
export class GiteaApi {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  /** Any route under `/api/v1`. Throws unless it succeeds. */
  async request<T>(method: string, path: string, body?: object): Promise<T> {
    const response = await this.#send(method, path, body);
    const text = await response.text();
    if (!response.ok)
      throw new Error(
        `Gitea answered ${method} ${path} with ${response.status}: ${text}`,
      );
    return text ? JSON.parse(text) : (undefined as T);
  }

  /** Creates what is missing of the organization and the repo, which starts with a README on `main`. Gives its URL. */
  async createRepo(
    repo: string,
    options: { private?: boolean } = {},
  ): Promise<string> {
    const [org, name] = repo.split('/');
    if ((await this.#read(`/orgs/${org}`)) === undefined)
      await this.request('POST', '/orgs', { username: org });
    if ((await this.#read(`/repos/${repo}`)) === undefined)
      await this.request('POST', `/orgs/${org}/repos`, {
        name,
        auto_init: true,
        private: options.private ?? true,
      });
    return `${this.url}/${repo}`;
  }

  /** Creates the user if there is none, with a password that nobody knows, and lets them write to the repo. */
  async addCollaborator(
    repo: string,
    { login, name, email }: { login: string; name: string; email: string },
  ): Promise<void> {
    if ((await this.#read(`/users/${login}`)) === undefined)
      await this.request('POST', '/admin/users', {
        username: login,
        full_name: name,
        email,
        password: randomBytes(16).toString('hex'),
        must_change_password: false,
      });
    await this.request('PUT', `/repos/${repo}/collaborators/${login}`, {
      permission: 'write',
    });
  }

  /** One commit, in which `null` deletes a file. A new branch starts from `main`. Gives the commit. */
  async commit(
    repo: string,
    files: Record<string, string | null>,
    {
      branch = 'main',
      message = 'Change files',
      author,
      authoredAt,
    }: GiteaCommitOptions = {},
  ): Promise<string> {
    const from = (await this.headOf(repo, branch)) ? branch : 'main';
    const changes = await Promise.all(
      Object.entries(files).map(async ([path, text]) => {
        const existing = await this.#read(
          `/repos/${repo}/contents/${escapePath(path)}?${new URLSearchParams({ ref: from })}`,
        );
        const sha: string | undefined = existing && JSON.parse(existing).sha;
        if (text === null) return { operation: 'delete', path, sha };
        const content = Buffer.from(text).toString('base64');
        return { operation: sha ? 'update' : 'create', path, sha, content };
      }),
    );
    const { commit } = await this.request<{ commit: { sha: string } }>(
      'POST',
      `/repos/${repo}/contents`,
      {
        branch: from,
        new_branch: branch,
        message,
        files: changes,
        author,
        dates: authoredAt && { author: authoredAt },
      },
    );
    return commit.sha;
  }

  readFile(
    repo: string,
    path: string,
    ref = 'main',
  ): Promise<string | undefined> {
    return this.#read(
      `/repos/${repo}/raw/${escapePath(path)}?${new URLSearchParams({ ref })}`,
    );
  }

  /** The commit that a branch is at, if there is such a branch. */
  async headOf(repo: string, branch = 'main'): Promise<string | undefined> {
    const found = await this.#read(
      `/repos/${repo}/branches/${escapePath(branch)}`,
    );
    return found && JSON.parse(found).commit.id;
  }

  /** Newest first. */
  async pullRequests(
    repo: string,
    state: 'open' | 'closed' | 'all' = 'all',
  ): Promise<GiteaPullRequest[]> {
    const all: GiteaPullRequest[] = [];
    for (let page = 1; all.length === (page - 1) * PAGE_SIZE; page++)
      all.push(
        ...(await this.request<GiteaPullRequest[]>(
          'GET',
          `/repos/${repo}/pulls?state=${state}&limit=${PAGE_SIZE}&page=${page}`,
        )),
      );
    return all.sort((a, b) => b.number - a.number);
  }

  /** Gives the commit that the merge put on the base branch. */
  async merge(
    repo: string,
    number: number,
    style: 'merge' | 'squash' | 'rebase' = 'merge',
  ): Promise<string> {
    const path = `/repos/${repo}/pulls/${number}`;
    // Gitea refuses until its check for conflicts, which runs in the background, has ended.
    return waitFor(`${repo}#${number} to merge`, async () => {
      const read = () => this.request<GiteaPullRequest>('GET', path);
      if (!(await read()).merged)
        await this.request('POST', `${path}/merge`, { Do: style });
      return (await read()).merge_commit_sha;
    });
  }

  async close(repo: string, number: number): Promise<void> {
    await this.request('PATCH', `/repos/${repo}/pulls/${number}`, {
      state: 'closed',
    });
  }

  /** For pushes and pull requests. It replaces a webhook with the same URL, which must be on loopback. */
  async addWebhook(repo: string, url: string, secret?: string): Promise<void> {
    const path = `/repos/${repo}/hooks`;
    const hooks = await this.request<
      Array<{ id: number; config: { url: string } }>
    >('GET', path);
    for (const { id } of hooks.filter(hook => hook.config.url === url))
      await this.request('DELETE', `${path}/${id}`);
    await this.request('POST', path, {
      type: 'gitea',
      active: true,
      events: ['push', 'pull_request'],
      config: { url, secret, content_type: 'json' },
    });
  }

  async #read(path: string): Promise<string | undefined> {
    const response = await this.#send('GET', path);
    const text = await response.text();
    if (response.status === 404) return undefined;
    if (!response.ok)
      throw new Error(
        `Gitea answered GET ${path} with ${response.status}: ${text}`,
      );
    return text;
  }

  #send(method: string, path: string, body?: object): Promise<Response> {
    return fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `token ${this.token}`,
        'content-type': 'application/json',
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
  }
}

function escapePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}
