import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import * as git from 'isomorphic-git';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { HostedRepo } from '../../../gitHosts/HostedRepo';
import { Overtaken } from '../../../model/errors/Overtaken';
import { messageOf } from '../../../runtime/messageOf';
import { askForThinPack } from './askForThinPack';
import type { Copy } from './Copy';
import { httpClient } from './httpClient';
import { Objects } from './Objects';

const OUTGOING = 'refs/heads/outgoing';
const HELD = 'refs/heads/held';
const NO_COMMIT = '0'.repeat(40);
const SAID_CHARACTERS = 300;

export type Remote = Pick<HostedRepo, 'url' | 'cloneUrl' | 'gitCredentials'>;

/** `said` is the host's own explanation. */
export type PushResult = { pushed: true } | { pushed: false; said: string };

/** One piece of work on a repo. It downloads only what the repo's copy lacks. */
export class Checkout {
  readonly objects: Objects;
  readonly #remote: { http: git.HttpClient; url: string };

  constructor(
    gitdir: string,
    private readonly copy: Copy,
    private readonly repo: Remote,
  ) {
    this.objects = new Objects(gitdir, copy.fs);
    this.#remote = { http: httpClient(repo), url: repo.cloneUrl };
  }

  async headOf(branch: string): Promise<string | undefined> {
    const name = `refs/heads/${branch}`;
    const refs = await git
      .listServerRefs({ ...this.#remote, prefix: name })
      .catch(error => this.#brokeOff(error));
    return refs.find(({ ref }) => ref === name)?.oid;
  }

  /**
   * Gives a head that the branch had at `askedAt`, which is of `performance.now()`, or later. Those who had asked before
   * a fetch or a push began share its result.
   */
  fetchBranch(branch: string, askedAt = performance.now()): Promise<string> {
    const { copy } = this;
    const shared = copy.heads.get(branch);
    if (shared && shared.since > askedAt) return shared.head;
    const since = performance.now();
    const head = copy.inTurn(async () => {
      const now = copy.isEmpty ? undefined : await this.headOf(branch);
      return now && copy.has(now) ? now : this.#downloadBranch(branch, 1);
    });
    copy.heads.set(branch, { since, head });
    return head;
  }

  async fetchCommit(commit: string): Promise<void> {
    const { copy } = this;
    if (copy.has(commit)) return;
    await copy.inTurn(async () => {
      if (!copy.has(commit)) await this.#download(commit, 1);
    });
  }

  /** The newest of the branch's last commits whose message has that line. `head` has been fetched. */
  async findCommit(
    branch: string,
    head: string,
    line: string,
    depth: number,
  ): Promise<string | undefined> {
    const { found, hasGaps } = await this.objects.search(head, line, depth);
    if (found || !hasGaps) return found;
    const newest = await this.copy.inTurn(() =>
      this.#downloadBranch(branch, depth),
    );
    return (await this.objects.search(newest, line, depth)).found;
  }

  /** Never forces: the host takes it only while the branch is at `expected`, or absent if that is. `lastCheck` may throw to stop it. */
  async push(
    commit: string,
    branch: string,
    expected: string | undefined,
    lastCheck: () => Promise<void>,
  ): Promise<PushResult> {
    const { local } = this.objects;
    const { heads } = this.copy;
    const read = await git.readCommit({ ...local, oid: commit });
    const [parent] = read.commit.parent;
    await this.#point(OUTGOING, commit);
    // A push leaves out what this has, instead of sending every file back.
    await this.#point('refs/remotes/origin/HEAD', parent);
    await this.#endHistoryAt(parent);
    const since = performance.now();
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
      this.copy.add(commit, branch);
      heads.set(branch, { since, head: Promise.resolve(commit) });
      return { pushed: true };
    } catch (error) {
      // The branch has moved, or may have: a push that got no answer can have landed.
      heads.delete(branch);
      if (error instanceof git.Errors.UserCanceledError)
        return { pushed: false, said: 'the branch has moved' };
      if (error instanceof Overtaken) throw error;
      if (!(error instanceof git.Errors.GitPushError))
        return this.#distrust(error);
      const { refs } = error.data.result;
      const said = [...messages, ...Object.values(refs).map(ref => ref.error)]
        .map(line => line.replace(/^(remote|error):/, '').trim())
        .filter(Boolean)
        .join('; ');
      return { pushed: false, said: said.slice(0, SAID_CHARACTERS) };
    }
  }

  async #downloadBranch(branch: string, depth: number): Promise<string> {
    const head = await this.#download(`refs/heads/${branch}`, depth, branch);
    if (!head)
      throw new StepFailure(
        `${this.repo.url} has no branch ${branch}. Create it, or set the stage's git.branch`,
      );
    return head;
  }

  /** Gives nothing if the host has no such ref. */
  async #download(
    ref: string,
    depth: number,
    branch?: string,
  ): Promise<string | undefined> {
    const { local } = this.objects;
    // The host is told of one commit that is here in full, and of nothing before it.
    const held = this.copy.nearest(branch);
    if (held) await this.#point(HELD, held);
    await this.#endHistoryAt(held);
    const fetched = await git
      .fetch({
        ...local,
        url: this.#remote.url,
        http: askForThinPack(this.#remote.http),
        ref: HELD,
        remoteRef: ref,
        singleBranch: true,
        depth,
      })
      .catch(error => {
        if (branch && error instanceof git.Errors.NotFoundError)
          return undefined;
        return this.#distrust(error);
      });
    const oid = fetched?.fetchHead;
    if (!oid) return undefined;
    // A pack that was cut short can pass the fetch, but not the checksum of a read.
    await git
      .readCommit({ ...local, oid })
      .catch(error => this.#distrust(error));
    this.copy.add(oid, branch);
    return oid;
  }

  #point(ref: string, value: string): Promise<void> {
    return git.writeRef({ ...this.objects.local, ref, value, force: true });
  }

  #endHistoryAt(commit = ''): Promise<void> {
    return writeFile(join(this.objects.local.gitdir, 'shallow'), commit);
  }

  /** A request that failed has left the copy as it was. Any other error may come of a damaged copy, or leave one. */
  #distrust(error: unknown): never {
    if (!isJudged(error)) this.copy.spoil();
    return this.#brokeOff(error);
  }

  /** A reply that ends early can make isomorphic-git throw anything, a TypeError too. */
  #brokeOff(error: unknown): never {
    throw isJudged(error)
      ? error
      : new StepDelay(`waiting for ${this.repo.url}: ${messageOf(error)}`);
  }
}

function isJudged(error: unknown): boolean {
  return error instanceof StepFailure || error instanceof StepDelay;
}
