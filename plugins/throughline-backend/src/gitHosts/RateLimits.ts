import { StepDelay } from '@throughline/backstage-plugin-node';
import { LRUCache } from 'lru-cache';
import type { Host } from './HostApi';
import type { Headers } from './http';
import { rateLimited, renewedAt } from './judgeHostError';

/** A second more, since the host counts a request when it arrives. */
const MINUTE_MS = 61_000;
const REMEMBERED_REPOS = 10_000;
/** The share of a quota that reports leave to polls and rollouts. */
const RESERVE = 0.2;

/** What the Git hosts have asked this process to wait for. GitHub bans those who go on. */
export class RateLimits {
  /** By quota. */
  readonly #quietUntil = new Map<string, number>();
  /** By quota, when reports may go on. */
  readonly #reservedUntil = new Map<string, number>();
  /** By repo, when its latest archives were asked for. */
  readonly #archives = new LRUCache<string, number[]>({
    max: REMEMBERED_REPOS,
  });

  constructor(private readonly now: () => number) {}

  /** Throws `StepDelay` while the host wants no calls with these credentials. */
  check(host: Host): void {
    const until = this.#quietUntil.get(host.quota()) ?? 0;
    if (until > this.now()) throw rateLimited(host, until);
  }

  /** Calls that were under way together may be told different times, of which the latest holds. */
  beQuiet(host: Host, until: number): void {
    const quota = host.quota();
    this.#quietUntil.set(
      quota,
      Math.max(until, this.#quietUntil.get(quota) ?? 0),
    );
  }

  /** Throws `StepDelay` while what is left of the quota is kept for more urgent calls. */
  checkReserve(host: Host): void {
    const until = this.#reservedUntil.get(host.quota()) ?? 0;
    if (until > this.now()) throw rateLimited(host, until);
  }

  /** Learns from a reply's headers how much of the quota is left. */
  keepReserve(host: Host, headers: Headers): void {
    const until = renewedAt(headers, this.now(), RESERVE);
    if (until) this.#reservedUntil.set(host.quota(), until);
  }

  /** Counts a download, or throws `StepDelay` if the repo has had its share. */
  takeArchive(host: Host): void {
    if (!host.archivesPerMinute) return;
    const now = this.now();
    const key = host.url.toLowerCase();
    const times = (this.#archives.get(key) ?? []).filter(
      time => time > now - MINUTE_MS,
    );
    if (times.length >= host.archivesPerMinute)
      throw outOfArchives(host, times[0] + MINUTE_MS);
    this.#archives.set(key, [...times, now]);
  }

  /** Others with the same credentials have used up the repo's archives. That stops no other call. */
  archivesRanOut(host: Host): StepDelay {
    const now = this.now();
    this.#archives.set(
      host.url.toLowerCase(),
      Array<number>(host.archivesPerMinute ?? 0).fill(now),
    );
    return outOfArchives(host, now + MINUTE_MS);
  }
}

function outOfArchives(host: Host, until: number): StepDelay {
  return new StepDelay(
    `waiting for ${host.product}'s rate limit on archives of ${host.url}, until ${new Date(until).toISOString()}`,
    until,
  );
}
