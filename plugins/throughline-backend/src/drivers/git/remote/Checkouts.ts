import { isError } from '@backstage/errors';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { Overtaken } from '../../../model/errors/Overtaken';
import { repoKey } from '../../../model/repoKey';
import { messageOf } from '../../../runtime/messageOf';
import { Slots } from '../../../runtime/Slots';
import { Checkout, type Remote } from './Checkout';
import { Copies, type Bounds } from './Copies';
import type { Copy } from './Copy';

const CHECKOUTS_PER_HOST = 4;
const KEPT: Bounds = { repos: 100, bytes: 256 * 2 ** 20 };

/** This process's work in Git: a bounded number of checkouts and of kept copies, and one writer at a time for each branch. */
export class Checkouts {
  readonly #hosts = new Slots(CHECKOUTS_PER_HOST);
  readonly #branches = new Slots(1);
  readonly #copies: Copies;

  constructor(dir = tmpdir(), bounds = KEPT) {
    this.#copies = new Copies(dir, bounds);
  }

  /** Runs after all earlier work on that branch has ended. */
  inTurn<T>(repo: string, branch: string, work: () => Promise<T>): Promise<T> {
    return this.#branches.run(`${repoKey(repo)} ${branch}`, work);
  }

  use<T>(repo: Remote, work: (checkout: Checkout) => Promise<T>): Promise<T> {
    return this.#hosts.run(new URL(repo.cloneUrl).host, async () => {
      try {
        return await this.#copies.use(repo.cloneUrl, copy =>
          checkOut(copy, repo, work),
        );
      } catch (error) {
        if (!isBrokenCopy(error)) throw error;
        throw new StepDelay(`waiting for ${repo.url}: ${messageOf(error)}`);
      }
    });
  }

  /** Removes the kept copies. Work that is under way goes on, and removes its own. */
  close(): Promise<void> {
    return this.#copies.close();
  }
}

async function checkOut<T>(
  copy: Copy,
  repo: Remote,
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  let gitdir: string | undefined;
  try {
    gitdir = await copy.newGitdir();
    return await work(new Checkout(gitdir, copy, repo));
  } catch (error) {
    // A damaged file can cause any error, and would cause it at every retry.
    const known = [StepFailure, StepDelay, Overtaken];
    if (!known.some(kind => error instanceof kind)) copy.spoil();
    throw error;
  } finally {
    if (gitdir) await rm(gitdir, { recursive: true, force: true });
  }
}

/** Git's own complaint, as about a proxy's page, or the file system's, as about a full disk. */
function isBrokenCopy(error: unknown): boolean {
  return (
    isError(error) &&
    (error.isIsomorphicGitError === true || 'syscall' in error)
  );
}
