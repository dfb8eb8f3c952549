import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { messageOf } from '../runtime/messageOf';
import type { RepoHistory } from './history/types';
import type { Branches, Host, HostApi, HostRight } from './HostApi';
import type {
  HostedRepo,
  NewPullRequest,
  PullRequest,
  RefState,
} from './HostedRepo';
import { responseOf, unless } from './http';
import { ifPresent } from './ifPresent';
import {
  judgeHostError,
  quote,
  renewedAt,
  withoutSecrets,
} from './judgeHostError';
import type { RateLimits } from './RateLimits';
import { repoReports } from './reports/repoReports';
import type { RepoReports, TakeWrite } from './reports/types';

export interface CallLimits {
  deadlineMs: number;
  now(): number;
  rates: RateLimits;
}

// How the hosts say that a request does not fit what is there.
const CONFLICTS = [400, 404, 405, 409, 422];
const ARCHIVE_DEADLINE_MS = 300_000;
const PAGES_DEADLINE_MS = 90_000;

/** Gives a host's routes their deadlines and their errors, and makes each write safe to repeat. */
export class RepoOnHost implements HostedRepo {
  readonly url: string;
  readonly cloneUrl: string;
  readonly hasDeployments: boolean;
  readonly history: RepoHistory = {
    commit: id =>
      this.#call(`read the commit ${id}`, 'read', api =>
        ifPresent(api, [404, 422], api.history.commit(id)),
      ),
    between: (...range) =>
      this.#call(
        'list commits',
        'read',
        api => api.history.between(...range),
        PAGES_DEADLINE_MS,
      ),
    pullRequest: number =>
      this.#call(`read pull request ${number}`, 'readPullRequests', api =>
        ifPresent(api, [404], api.history.pullRequest(number)),
      ),
    pullRequestOf: sha =>
      this.#call("find a commit's pull request", 'readPullRequests', api =>
        api.history.pullRequestOf(sha),
      ),
    commitsOf: (number, atLeast) =>
      this.#call(`read pull request ${number}`, 'readPullRequests', api =>
        api.history.commitsOf(number, atLeast),
      ),
  };

  constructor(
    private readonly host: Host,
    private readonly limits: CallLimits,
  ) {
    this.url = host.url;
    this.cloneUrl = `${host.url}.git`;
    this.hasDeployments = host.hasDeployments;
  }

  reports(takeWrite: TakeWrite): RepoReports {
    return repoReports(
      this.host,
      (...call) => this.#call(...call),
      this.limits.rates,
      takeWrite,
    );
  }

  commitUrl(commit: string): string {
    return `${this.url}/${this.host.commitPath}/${commit}`;
  }

  gitCredentials(): ReturnType<Host['credentials']> {
    return this.#call('sign in', 'read', async (_, credentials) => credentials);
  }

  findPullRequests(branches: Branches): Promise<PullRequest[]> {
    return this.#call('list pull requests', 'pullRequests', async api =>
      (await api.listPullRequests(branches)).sort(
        (a, b) => b.number - a.number,
      ),
    );
  }

  getPullRequest(number: number): Promise<PullRequest> {
    return this.#call(`read pull request ${number}`, 'pullRequests', api =>
      api.getPullRequest(number),
    );
  }

  obstaclesTo(number: number): Promise<string[]> {
    return this.#call(`check pull request ${number}`, 'pullRequests', api =>
      api.obstaclesTo(number),
    );
  }

  openPullRequest(request: NewPullRequest): Promise<PullRequest> {
    const action = `open a pull request from ${request.head} to ${request.base}`;
    return this.#call(action, 'pullRequests', api =>
      orAlready(api.createPullRequest(request), async () =>
        (await api.listPullRequests(request)).find(
          ({ state }) => state === 'open',
        ),
      ),
    );
  }

  closePullRequest(number: number, comment: string): Promise<void> {
    const action = `close pull request ${number}`;
    return this.#call(action, 'pullRequests', async api => {
      if ((await api.getPullRequest(number)).state !== 'open') return;
      // Closed first, so that a repeat cannot comment twice.
      await api.closePullRequest(number);
      await api.comment(number, comment);
    });
  }

  async createBranch(name: string, commit: string): Promise<void> {
    await this.#call(`create the branch ${name}`, 'branches', api =>
      orAlready<unknown>(api.createBranch(name, commit), () =>
        unless([404], api.headOf(name)),
      ),
    );
  }

  deleteBranch(name: string): Promise<void> {
    return this.#call(`delete the branch ${name}`, 'branches', async api => {
      // Asked first: Gitea answers 500 for a branch that is gone.
      if (await ifPresent(api, [404], api.headOf(name)))
        await api.deleteBranch(name);
    });
  }

  headOf(branch: string): Promise<string | undefined> {
    return this.#call(`read the branch ${branch}`, 'read', api =>
      ifPresent(api, [404], api.headOf(branch)),
    );
  }

  findCommit(commit: string): Promise<string | undefined> {
    return this.#call(`read the commit ${commit}`, 'read', api =>
      ifPresent(api, [404, 422], api.fullCommit(commit)),
    );
  }

  lookUp(ref: string, last?: RefState): Promise<RefState | undefined> {
    const { now, rates } = this.limits;
    return this.#call(`read ${ref}`, 'read', async api => {
      // GitHub answers 409 for a repo with no commits.
      const found = await unless([404, 409, 422], api.lookUp(ref, last));
      const until = found && renewedAt(found.headers, now());
      if (until) rates.beQuiet(this.host, until);
      return found?.state;
    });
  }

  readArchive<T>(
    { commit, folder }: { commit: string; folder?: string },
    read: (bytes: AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T | undefined> {
    const { rates } = this.limits;
    const download = async (api: HostApi) => {
      rates.takeArchive(this.host);
      const response = await unless([404], api.archive(commit, folder)).catch(
        error => {
          // GitLab words its limits on a single route so. Its limit on all requests says "Retry later".
          const isOwnLimit =
            responseOf(error)?.status === 429 &&
            /requested too many times/.test(messageOf(error));
          throw isOwnLimit ? rates.archivesRanOut(this.host) : error;
        },
      );
      return response?.body ? read(response.body) : undefined;
    };
    return this.#call(
      `download commit ${commit.slice(0, 7)}`,
      'read',
      download,
      ARCHIVE_DEADLINE_MS,
    );
  }

  async contains(descendant: string, ancestor: string): Promise<boolean> {
    return (
      descendant === ancestor ||
      this.#call('compare commits', 'read', api =>
        api.contains(descendant, ancestor),
      )
    );
  }

  async #call<T>(
    action: string,
    right: HostRight,
    work: (
      api: HostApi,
      credentials: Awaited<ReturnType<Host['credentials']>>,
    ) => Promise<T>,
    deadlineMs = this.limits.deadlineMs,
  ): Promise<T> {
    const { host } = this;
    const { now, rates } = this.limits;
    rates.check(host);

    const signal = AbortSignal.timeout(deadlineMs);
    const secrets: string[] = [];
    const run = async () => {
      const credentials = await this.#credentials();
      const { username, password } = credentials ?? {};
      // The error of a request with such a header would quote it.
      if (password && /\p{Cc}/u.test(password.trim()))
        throw new StepFailure(
          `the token in integrations.${host.product.toLowerCase()} holds a line end or another control character. Remove it`,
        );
      if (password)
        secrets.push(
          Buffer.from(`${username}:${password}`).toString('base64'),
          password.trim(),
        );
      signal.throwIfAborted();
      // Only the credentials show whether an app's quota counts, or the token's.
      rates.check(host);
      return work(host.connect(signal, password), credentials);
    };
    let giveUp = () => {};
    try {
      // Backstage's provider of GitHub Apps' tokens takes no signal.
      return await new Promise<T>((resolve, reject) => {
        giveUp = () => reject(signal.reason);
        signal.addEventListener('abort', giveUp);
        run().then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof StepFailure || error instanceof StepDelay)
        throw error;
      const call = { host, action, right, secrets, now: now() };
      const verdict = judgeHostError(error, call);
      if (verdict instanceof StepDelay && verdict.notBefore)
        rates.beQuiet(host, verdict.notBefore);
      throw verdict ?? withoutSecrets(error, secrets);
    } finally {
      // Or the signal's timer would hold the result until the deadline.
      signal.removeEventListener('abort', giveUp);
    }
  }

  async #credentials(): ReturnType<Host['credentials']> {
    try {
      return await this.host.credentials();
    } catch (error) {
      // A failed request has a status. Anything else is a suspended app, a bad key, or a repo that it was not given.
      if (error instanceof Error && 'status' in error) throw error;
      const said = quote(error, []);
      const fix = /does not have access to a repository/.test(said)
        ? ". Add the repo to the app's installation. Backstage notices that within 50 minutes, or at its next start"
        : '';
      throw new StepFailure(
        `integrations.${this.host.product.toLowerCase()} gives no credentials for ${this.url}: ${said}${fix}`,
      );
    }
  }
}

/** A create that the host refuses has succeeded if the thing is there. */
async function orAlready<T>(
  create: Promise<T>,
  find: () => Promise<T | undefined>,
): Promise<T> {
  try {
    return await create;
  } catch (error) {
    const found =
      CONFLICTS.includes(responseOf(error)?.status ?? 0) && (await find());
    if (!found) throw error;
    return found;
  }
}
