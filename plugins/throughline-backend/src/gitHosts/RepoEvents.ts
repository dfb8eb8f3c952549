import type { EventsService } from '@backstage/plugin-events-node';
import { LRUCache } from 'lru-cache';
import { Throttle } from '../runtime/Throttle';
import { hintOf, REPO_TOPICS, type RepoHint } from './repoHints';
import { repoKey } from '../model/repoKey';

/** So that a flood of webhooks cannot turn into a flood of calls to the Git host. */
export const WEBHOOK_PAUSE_MS = 2000;

/** Anyone who can reach the webhook can name new repos without end. */
const REMEMBERED_REPOS = 10_000;
/** A step that still waits follows again at each poll, far sooner than this. */
const FOLLOW_MS = 6 * 3_600_000;

interface Follower {
  repo: string;
  since: number;
  wake(): void;
}

/** Hears the Git hosts' webhooks. They only hasten a look at the host: whoever waits must still poll. */
export class RepoEvents {
  readonly #lastEvents = new LRUCache<string, number>({
    max: REMEMBERED_REPOS,
  });
  /** In order of age. */
  readonly #followers = new Map<string, Follower>();
  readonly #keysByRepo = new Map<string, Set<string>>();
  readonly #listeners: Array<(hint: RepoHint) => void> = [];
  readonly #throttle = new Throttle(repo => this.#wake(repo), WEBHOOK_PAUSE_MS);

  constructor(private readonly clock: { now(): number }) {}

  subscribe(events: EventsService): Promise<void> {
    return events.subscribe({
      id: 'repo-events',
      topics: REPO_TOPICS,
      onEvent: async ({ eventPayload }) => this.#hear(eventPayload),
    });
  }

  /** Calls `wake` once, at the repo's next push or pull request event. It replaces what the key followed before. */
  follow(key: string, repoUrl: string, wake: () => void): void {
    const now = this.clock.now();
    this.#forget(key);
    for (const [old, { since }] of this.#followers) {
      if (now - since < FOLLOW_MS) break;
      this.#forget(old);
    }
    const repo = repoKey(repoUrl);
    this.#followers.set(key, { repo, since: now, wake });
    this.#keysByRepo.set(
      repo,
      (this.#keysByRepo.get(repo) ?? new Set<string>()).add(key),
    );
  }

  /** When this process last heard of the repo. */
  lastEventAt(repoUrl: string): number | undefined {
    return this.#lastEvents.peek(repoKey(repoUrl));
  }

  onHint(listener: (hint: RepoHint) => void): void {
    this.#listeners.push(listener);
  }

  stop(): void {
    this.#throttle.stop();
  }

  /** For a repo that a webhook has named, here or to another replica. */
  touch(repo: string): void {
    this.#lastEvents.set(repo, this.clock.now());
    // One that was just woken may not have followed again yet, so its repo is still heard.
    if (this.#keysByRepo.has(repo) || this.#throttle.isPausing(repo))
      this.#throttle.ask(repo);
  }

  #hear(payload: unknown): void {
    const hint = hintOf(payload);
    if (!hint) return;
    this.touch(hint.repo);
    for (const listener of this.#listeners) listener(hint);
  }

  #wake(repo: string): void {
    for (const key of [...(this.#keysByRepo.get(repo) ?? [])]) {
      const follower = this.#followers.get(key);
      this.#forget(key);
      follower?.wake();
    }
  }

  #forget(key: string): void {
    const repo = this.#followers.get(key)?.repo;
    if (repo === undefined) return;
    this.#followers.delete(key);
    const keys = this.#keysByRepo.get(repo);
    keys?.delete(key);
    if (keys?.size === 0) this.#keysByRepo.delete(repo);
  }
}
