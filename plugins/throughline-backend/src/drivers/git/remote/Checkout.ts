import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import * as git from 'isomorphic-git';
import type { HostedRepo } from '../../../gitHosts/HostedRepo';
import { Overtaken } from '../../../model/errors/Overtaken';
import { messageOf } from '../../../runtime/messageOf';
import { httpClient } from './httpClient';
import { Objects } from './Objects';

const OUTGOING = 'refs/heads/outgoing';
const NO_COMMIT = '0'.repeat(40);
const SAID_CHARACTERS = 300;

export type Remote = Pick<HostedRepo, 'url' | 'cloneUrl' | 'gitCredentials'>;

/** `said` is the host's own explanation. */
export type PushResult = { pushed: true } | { pushed: false; said: string };

/** A shallow, bare copy of a repo, for the length of one piece of work. */
export class Checkout {
  readonly objects: Objects;
  readonly #remote: { http: git.HttpClient; url: string };

  constructor(
    gitdir: string,
    private readonly repo: Remote,
  ) {
    this.objects = new Objects(gitdir);
    this.#remote = { http: httpClient(repo), url: repo.cloneUrl };
  }

  async headOf(branch: string): Promise<string | undefined> {
    const name = `refs/heads/${branch}`;
    const refs = await git
      .listServerRefs({ ...this.#remote, prefix: name })
      .catch(error => this.#brokeOff(error));
    return refs.find(({ ref }) => ref === name)?.oid;
  }

  /** Gives its head. */
  async fetchBranch(branch: string, depth = 1): Promise<string> {
    const head = await this.#fetch(`refs/heads/${branch}`, depth).catch(
      error => {
        if (error instanceof git.Errors.NotFoundError) return null;
        throw error;
      },
    );
    if (!head)
      throw new StepFailure(
        `${this.repo.url} has no branch ${branch}. Create it, or set the stage's git.branch`,
      );
    // A push leaves out what this has, instead of sending every file back.
    await git.writeRef({
      ...this.objects.local,
      ref: 'refs/remotes/origin/HEAD',
      value: `refs/remotes/origin/${branch}`,
      symbolic: true,
      force: true,
    });
    return head;
  }

  async fetchCommit(commit: string): Promise<void> {
    await this.#fetch(commit, 1);
  }

  /** The newest commit of those fetched whose message has that line. */
  async findCommit(head: string, line: string): Promise<string | undefined> {
    const log = await git.log({ ...this.objects.local, ref: head });
    return log.find(({ commit }) => commit.message.split('\n').includes(line))
      ?.oid;
  }

  /** Never forces: the host takes it only while the branch is at `expected`, or absent if that is. `lastCheck` may throw to stop it. */
  async push(
    commit: string,
    branch: string,
    expected: string | undefined,
    lastCheck: () => Promise<void>,
  ): Promise<PushResult> {
    const { local } = this.objects;
    await git.writeRef({ ...local, ref: OUTGOING, value: commit, force: true });
    const messages: string[] = [];
    try {
      await git.push({
        ...local,
        ...this.#remote,
        ref: OUTGOING,
        remoteRef: `refs/heads/${branch}`,
        onMessage: message => void messages.push(message),
        onPrePush: async ({ remoteRef }) => {
          await lastCheck();
          return remoteRef.oid === (expected ?? NO_COMMIT);
        },
      });
      return { pushed: true };
    } catch (error) {
      if (error instanceof git.Errors.UserCanceledError)
        return { pushed: false, said: 'the branch has moved' };
      if (error instanceof Overtaken) throw error;
      if (!(error instanceof git.Errors.GitPushError))
        return this.#brokeOff(error);
      const { refs } = error.data.result;
      const said = [...messages, ...Object.values(refs).map(ref => ref.error)]
        .map(line => line.replace(/^(remote|error):/, '').trim())
        .filter(Boolean)
        .join('; ');
      return { pushed: false, said: said.slice(0, SAID_CHARACTERS) };
    }
  }

  /** A reply that ends early can make isomorphic-git throw anything, a TypeError too. */
  #brokeOff(error: unknown): never {
    const isJudged = [StepFailure, StepDelay, git.Errors.NotFoundError].some(
      known => error instanceof known,
    );
    throw isJudged
      ? error
      : new StepDelay(`waiting for ${this.repo.url}: ${messageOf(error)}`);
  }

  async #fetch(ref: string, depth: number): Promise<string | null> {
    const { fetchHead } = await git
      .fetch({
        ...this.objects.local,
        ...this.#remote,
        // A name that nothing here has, so that the host is told of no commit that we hold only in part.
        ref: 'incoming',
        remoteRef: ref,
        singleBranch: true,
        depth,
      })
      .catch(error => this.#brokeOff(error));
    return fetchHead;
  }
}
