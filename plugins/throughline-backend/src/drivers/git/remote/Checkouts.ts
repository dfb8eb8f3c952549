import { isError } from '@backstage/errors';
import { StepDelay } from '@throughline/backstage-plugin-node';
import * as git from 'isomorphic-git';
import fs from 'node:fs';
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { repoKey } from '../../../model/repoKey';
import { messageOf } from '../../../runtime/messageOf';
import { Slots } from '../../../runtime/Slots';
import { Checkout, type Remote } from './Checkout';

const PREFIX = 'throughline-checkout-';
const CHECKOUTS_PER_HOST = 4;
const ABANDONED_AFTER_MS = 3_600_000;

/** This process's work in Git: a bounded number of temporary copies, and one writer at a time for each branch. */
export class Checkouts {
  readonly #hosts = new Slots(CHECKOUTS_PER_HOST);
  readonly #branches = new Slots(1);
  #sweptAt = 0;

  constructor(private readonly dir = tmpdir()) {}

  /** Runs after all earlier work on that branch has ended. */
  inTurn<T>(repo: string, branch: string, work: () => Promise<T>): Promise<T> {
    return this.#branches.run(`${repoKey(repo)} ${branch}`, work);
  }

  use<T>(repo: Remote, work: (checkout: Checkout) => Promise<T>): Promise<T> {
    return this.#hosts.run(new URL(repo.cloneUrl).host, async () => {
      let gitdir: string | undefined;
      try {
        await this.#sweep();
        gitdir = await mkdtemp(join(this.dir, PREFIX));
        await git.init({ fs, gitdir, dir: gitdir, bare: true });
        return await work(new Checkout(gitdir, repo));
      } catch (error) {
        if (!isBrokenCopy(error)) throw error;
        throw new StepDelay(`waiting for ${repo.url}: ${messageOf(error)}`);
      } finally {
        if (gitdir) await rm(gitdir, { recursive: true, force: true });
      }
    });
  }

  /** Removes what a killed process left. */
  async #sweep(): Promise<void> {
    const limit = Date.now() - ABANDONED_AFTER_MS;
    if (this.#sweptAt > limit) return;
    this.#sweptAt = Date.now();
    const names = (await readdir(this.dir)).filter(name =>
      name.startsWith(PREFIX),
    );
    // One may be another user's, or gone by now.
    await Promise.allSettled(
      names.map(async name => {
        const path = join(this.dir, name);
        if ((await stat(path)).mtimeMs < limit)
          await rm(path, { recursive: true, force: true });
      }),
    );
  }
}

/** Git's own complaint, as about a proxy's page, or the file system's, as about a full disk. */
function isBrokenCopy(error: unknown): boolean {
  return (
    isError(error) &&
    (error.isIsomorphicGitError === true || 'syscall' in error)
  );
}
