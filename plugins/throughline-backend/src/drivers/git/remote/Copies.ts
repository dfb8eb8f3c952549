import { randomUUID } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Copy } from './Copy';

const PREFIX = 'throughline-checkout-';
const ABANDONED_AFTER_MS = 3_600_000;

export interface Bounds {
  repos: number;
  bytes: number;
}

/** The copies of the repos that were used last. One that is dropped stays on disk until its last user has finished. */
export class Copies {
  /** By URL, the least recently used first. */
  readonly #kept = new Map<string, Copy>();
  #sweptAt = 0;

  constructor(
    private readonly dir: string,
    private bounds: Bounds,
  ) {}

  async use<T>(url: string, work: (copy: Copy) => Promise<T>): Promise<T> {
    await this.#sweep();
    const before = this.#kept.get(url);
    const copy = before?.isSound
      ? before
      : new Copy(join(this.dir, PREFIX + randomUUID()));
    this.#kept.delete(url);
    this.#kept.set(url, copy);
    copy.users++;
    try {
      if (before !== copy && before?.users === 0) await before.remove();
      return await work(copy);
    } finally {
      if (--copy.users === 0 && this.#kept.get(url) !== copy)
        await copy.remove();
      await this.#trim();
    }
  }

  /** Keeps nothing from now on. */
  close(): Promise<void> {
    this.bounds = { repos: 0, bytes: 0 };
    return this.#trim();
  }

  async #trim(): Promise<void> {
    const unused: Copy[] = [];
    let { repos, bytes } = this.bounds;
    for (const [url, copy] of [...this.#kept].reverse()) {
      const isOfUse = copy.isSound && (copy.users > 0 || !copy.isEmpty);
      if (isOfUse && repos > 0 && copy.bytes <= bytes) {
        repos--;
        bytes -= copy.bytes;
        continue;
      }
      this.#kept.delete(url);
      if (copy.users === 0) unused.push(copy);
    }
    await Promise.all(unused.map(copy => copy.remove()));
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
