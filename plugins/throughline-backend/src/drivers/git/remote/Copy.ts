import type { PromiseFsClient } from 'isomorphic-git';
import { LRUCache } from 'lru-cache';
import { randomUUID } from 'node:crypto';
import { promises as fs } from 'node:fs';
import { join } from 'node:path';
import { Slots } from '../../../runtime/Slots';

const BLOCK_BYTES = 4096;
const TOUCH_EVERY_MS = 600_000;
const HEAD_SHARED_MS = 5_000;
const HEADS_SHARED = 100;
const COMMITS_REMEMBERED = 1_000;
/** Each download adds a pack, and every read looks through all packs. */
const MOST_DOWNLOADS = 100;
const OBJECT_FILE = /\/objects\/(?:pack|[\da-f]{2})\/[^/]+$/;

/**
 * The objects that this process has of one repo, which its checkouts share. Only objects are on disk. What they are
 * good for is known in memory, so no process ever trusts what another has left.
 */
export class Copy {
  /** The checkouts that are open. */
  users = 0;
  bytes = 0;
  /** By branch: a head that it had at some time after `since`, which is of `performance.now()`. */
  readonly heads = new LRUCache<
    string,
    { since: number; head: Promise<string> }
  >({ max: HEADS_SHARED, ttl: HEAD_SHARED_MS });
  /** For isomorphic-git, whose own writes could be read half done. */
  readonly fs: PromiseFsClient = {
    promises: { ...fs, writeFile: this.#writeFile.bind(this) },
  };
  /** The commits of which every file is here, each with the branch on which it was seen. */
  readonly #commits = new LRUCache<string, { branch?: string }>({
    max: COMMITS_REMEMBERED,
  });
  readonly #turns = new Slots(1);
  readonly #touching: NodeJS.Timeout;
  #made?: Promise<unknown>;
  #downloads = 0;
  #isSpoiled = false;

  constructor(private readonly dir: string) {
    // Tells other processes that the folder is not abandoned. If it is gone, its next use finds that out.
    this.#touching = setInterval(
      () => fs.utimes(dir, new Date(), new Date()).catch(() => this.spoil()),
      TOUCH_EVERY_MS,
    ).unref();
  }

  /** Whether later work may use it. */
  get isSound(): boolean {
    return !this.#isSpoiled && this.#downloads < MOST_DOWNLOADS;
  }

  get isEmpty(): boolean {
    return this.#commits.size === 0;
  }

  spoil(): void {
    this.#isSpoiled = true;
  }

  has(commit: string): boolean {
    return this.#commits.has(commit);
  }

  add(commit: string, branch?: string): void {
    this.#commits.set(commit, { branch });
  }

  /** The commit that is likely to differ least from the branch's head. */
  nearest(branch?: string): string | undefined {
    const newestFirst = [...this.#commits.entries()];
    const own = newestFirst.find(([, on]) => branch && on.branch === branch);
    return (own ?? newestFirst.at(0))?.[0];
  }

  /** For downloads: one at a time, so that each can build on the one before. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.run('', work);
  }

  /** Makes a Git folder that has these objects, and refs of its own. The caller removes it. */
  async newGitdir(): Promise<string> {
    const objects = join(this.dir, 'objects');
    await (this.#made ??= fs
      .mkdir(this.dir, { mode: 0o700 })
      .then(() => fs.mkdir(join(objects, 'pack'), { recursive: true })));
    const gitdir = await fs.mkdtemp(join(this.dir, 'checkout-'));
    await fs.symlink(objects, join(gitdir, 'objects'), 'junction');
    return gitdir;
  }

  /** What cannot be removed now is left to the sweep. */
  async remove(): Promise<void> {
    clearInterval(this.#touching);
    await Promise.allSettled([
      fs.rm(this.dir, { recursive: true, force: true }),
    ]);
  }

  async #writeFile(path: string, data: string | Uint8Array): Promise<void> {
    if (!OBJECT_FILE.test(path)) return fs.writeFile(path, data);
    const partial = `${path}.${randomUUID()}`;
    await fs.writeFile(partial, data);
    this.bytes += Math.ceil(data.length / BLOCK_BYTES) * BLOCK_BYTES;
    if (path.endsWith('.pack')) this.#downloads++;
    // Packs are searched by name, and the oldest must come first: after a revert, two of them can each have a file as a change to the other's.
    const number = String(this.#downloads).padStart(6, '0');
    return fs.rename(partial, path.replace(/pack-(?=[^/]+$)/, `${number}-`));
  }
}
