import { LRUCache } from 'lru-cache';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import { repoKey } from '../../model/repoKey';
import { Slots } from '../../runtime/Slots';
import { commonFolder } from '../resolveSource';
import type { RepoCopy, RepoFiles, RepoPart } from './RepoCopy';
import { unpack, type CopyLimits } from './unpack';

const MIB = 2 ** 20;
const LIMITS: CopyLimits = { wholeBytes: 64 * MIB, keptBytes: 128 * MIB };
/** Each holds an open file. */
const COPIES_KEPT = 200;
/** Long enough for CI to ask for a release of the commit that a poll has read. */
const COPY_KEPT_MS = 15 * 60_000;
/** A config file is named only when its branch moves, which may be days apart. */
const PART_KEPT_MS = 14 * 24 * 3_600_000;
const REMEMBERED_REPOS = 10_000;
const DOWNLOADS_PER_HOST = 4;

type Repo = Pick<HostedRepo, 'url' | 'readArchive'>;

interface Needs {
  isLarge: boolean;
  /** By id, the one that was named longest ago first. */
  parts: Map<string, { part: RepoPart; namedAt: number }>;
}

/** Any path of a repo at a commit. A commit is downloaded once for all who read it, and kept for a while. */
export class RepoCopies {
  readonly #copies: LRUCache<string, RepoCopy>;
  readonly #downloads = new Map<string, Promise<boolean>>();
  readonly #needs = new LRUCache<string, Needs>({ max: REMEMBERED_REPOS });
  readonly #slots = new Slots(DOWNLOADS_PER_HOST);

  constructor(private readonly limits = LIMITS) {
    this.#copies = new LRUCache({
      max: COPIES_KEPT,
      maxSize: 2 * limits.keptBytes,
      sizeCalculation: ({ weight }) => weight,
      ttl: COPY_KEPT_MS,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: copy => copy.release(),
    });
  }

  /** Has the repo's next downloads keep this part, however large the repo is. */
  expect(repo: Repo, part: RepoPart): void {
    const { parts } = this.#needsOf(repo);
    const now = Date.now();
    parts.delete(part.id);
    parts.set(part.id, { part, namedAt: now });
    for (const [id, { namedAt }] of parts) {
      if (now - namedAt < PART_KEPT_MS) break;
      parts.delete(id);
    }
  }

  has(repo: Repo, commit: string): boolean {
    return this.#copies.has(keyOf(repo, commit));
  }

  /** `commit` is a full id. The files hold at least the part, and last until the work ends. Undefined if the host has no such archive. */
  async use<T>(
    repo: Repo,
    commit: string,
    part: RepoPart,
    work: (files: RepoFiles) => Promise<T>,
  ): Promise<T | undefined> {
    const key = keyOf(repo, commit);
    // A download that was under way may have passed the part by. The next one keeps it.
    for (;;) {
      this.expect(repo, part);
      const copy = this.#copies.get(key);
      if (copy?.holds(part)) return copy.use(work);
      const download =
        this.#downloads.get(key) ??
        this.#download(repo, commit).finally(() => this.#downloads.delete(key));
      this.#downloads.set(key, download);
      if (!(await download)) return undefined;
    }
  }

  clear(): void {
    this.#copies.clear();
  }

  #download(repo: Repo, commit: string): Promise<boolean> {
    return this.#slots.run(new URL(repo.url).host, async () => {
      const needs = this.#needsOf(repo);
      const parts = () => [...needs.parts.values()].map(({ part }) => part);
      const only = needs.isLarge ? parts() : undefined;
      const copy = await repo.readArchive(
        { commit, folder: only && folderAround(only) },
        archive =>
          unpack(archive, {
            limits: this.limits,
            only,
            onLarge() {
              needs.isLarge = true;
              return parts();
            },
          }),
      );
      if (copy) this.#copies.set(keyOf(repo, commit), copy);
      return copy !== undefined;
    });
  }

  #needsOf({ url }: Repo): Needs {
    const needs = this.#needs.get(repoKey(url)) ?? {
      isLarge: false,
      parts: new Map(),
    };
    this.#needs.set(repoKey(url), needs);
    return needs;
  }
}

function keyOf({ url }: Repo, commit: string): string {
  return `${repoKey(url)} ${commit}`;
}

function folderAround(parts: RepoPart[]): string {
  return commonFolder(parts.map(({ folder }) => `${folder}/`)).slice(0, -1);
}
