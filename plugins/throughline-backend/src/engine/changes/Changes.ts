import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../../config/settings';
import type { Store } from '../../database/Store';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import type { ChangeList, CommitRange } from '../../model/changes/types';
import {
  nameOf,
  type Sides,
  type WantedRange,
} from '../../model/changes/wantedRanges';
import type { Release } from '../../model/releases/types';
import { repoKey } from '../../model/repoKey';
import { asSentence } from '../../runtime/asSentence';
import type { Clock } from '../../runtime/Clock';
import { Slots } from '../../runtime/Slots';
import { withDeadline } from '../../runtime/withDeadline';
import { isAllowed } from '../../sources/allowedSources';
import { sourceRepoOf } from '../../sources/sourceRepoOf';
import { createTicketFinder, type FindTickets } from './findTickets';
import { readRange, refusedRange } from './readRange';
import { readStoredChanges, type StoredChanges } from './storedChanges';

export interface ChangesServices {
  store: Store;
  gitHosts: GitHosts;
  settings: Pick<Settings, 'allowedSources' | 'tickets'>;
  clock: Clock;
}

const RANGES_PER_HOST = 4;
/** After a host has kept someone waiting in vain, nobody waits for it for this long. */
const SLOW_MS = 30_000;

/** Lists the commits between releases. What a Git host has answered is stored, and is not asked again. */
export class Changes {
  readonly findTickets: FindTickets;
  readonly #slots = new Slots(RANGES_PER_HOST);
  readonly #slowUntil = new Map<string, number>();
  /** The apps of one repo ask for the same ranges. */
  readonly #answers = new LRUCache<string, Promise<CommitRange>>({
    max: 50,
    ttl: 600_000,
  });

  constructor(private readonly services: ChangesServices) {
    this.findTickets = createTicketFinder(services.settings.tickets);
  }

  /** Gives what is known after at most `waitMs`, however the Git host fares. A late answer is still stored. */
  async read(given: Sides, waitMs: number): Promise<ChangeList> {
    const { store, clock } = this.services;
    const sides = await this.#withRepos(given);
    const stored = await readStoredChanges(store, sides);
    const due = this.#due(stored);
    if (due.length === 0) return stored.list;

    const hosts = due.map(hostOf);
    const isSlow = hosts.every(
      host => (this.#slowUntil.get(host) ?? 0) > clock.now(),
    );
    const asking = this.#ask(sides, due).then(
      () => undefined,
      error => (error instanceof StepDelay ? error : Promise.reject(error)),
    );
    const delay = await withDeadline(
      'The Git host',
      isSlow ? 0 : waitMs,
      asking,
    ).catch((error: Error) => {
      if (error.name !== 'TimeoutError') throw error;
      if (!isSlow)
        for (const host of hosts)
          this.#slowUntil.set(host, clock.now() + SLOW_MS);
    });
    const { list } = await readStoredChanges(store, sides);
    return delay && list.pending
      ? { ...list, gaps: [...list.gaps, asSentence(delay.message)] }
      : list;
  }

  /** Waits for the Git host, and throws `StepDelay` if it is down. */
  async readWhole(given: Sides): Promise<StoredChanges> {
    const { store } = this.services;
    const sides = await this.#withRepos(given);
    const stored = await readStoredChanges(store, sides);
    const due = this.#due(stored);
    if (due.length === 0) return stored;
    await this.#ask(sides, due);
    return readStoredChanges(store, sides);
  }

  /** The same releases of one app, each with `sourceRepo`. */
  async withSourceRepo(releases: Release[]): Promise<Release[]> {
    if (releases.every(({ sourceRepo }) => sourceRepo)) return releases;
    const { store } = this.services;
    const [{ app: name }] = releases;
    const app = await store.apps.find(name);
    const repo = (app && sourceRepoOf(app.entity, this.services)) ?? '';
    if (repo || releases.some(({ sourceRepo }) => sourceRepo === undefined))
      await store.releases.setSourceRepo(name, repo);
    return releases.map(each => ({
      ...each,
      sourceRepo: each.sourceRepo || repo,
    }));
  }

  /** A repo whose history an app may show. Throws `StepFailure` for any other. */
  open(url: string, sourceRepo: string | undefined): HostedRepo {
    const repo = this.services.gitHosts.repo(url);
    const { allowedSources } = this.services.settings;
    // A pattern may allow only the source's folder, and not its whole repo.
    if (
      isAllowed(repo.url, allowedSources) ||
      repoKey(repo.url) === repoKey(sourceRepo ?? '')
    )
      return repo;
    throw new StepFailure(
      `the commits of ${repo.url} are not read, because it is not in throughline.allowedSources`,
    );
  }

  async #withRepos({ from, to, oldest }: Sides): Promise<Sides> {
    const earlier = from ?? oldest;
    const [head, base] = await this.withSourceRepo(
      earlier ? [to, earlier] : [to],
    );
    return from ? { from: base, to: head } : { to: head, oldest: base };
  }

  #due({ missing, doubtful }: StoredChanges): Due[] {
    const now = this.services.clock.now();
    return [...missing, ...doubtful.filter(({ staleAt }) => staleAt <= now)];
  }

  async #ask({ from, to }: Sides, due: Due[]): Promise<void> {
    const { store } = this.services;
    const results = await Promise.allSettled(
      due.map(async wanted => {
        const range = await this.#answer(wanted, to);
        this.#slowUntil.delete(hostOf(wanted));
        const release = Math.max(to.id, from?.id ?? 0);
        await store.commitRanges.put(to.app, release, range);
        // What the release brought was stored from the worse answer.
        if (wanted.staleAt !== undefined && range.staleAt === undefined)
          await store.commitReads.add({ app: to.app, release, stage: '' }, 0);
        // An approval may have waited for the authors to be known.
        await store.line.makeDue(to.app);
      }),
    );
    for (const result of results)
      if (result.status === 'rejected') throw result.reason;
  }

  async #answer(wanted: Due, { sourceRepo }: Release): Promise<CommitRange> {
    const { clock } = this.services;
    const { repo: name, base, head, staleAt } = wanted;
    const key = { repo: name, base, head };
    let repo: HostedRepo;
    try {
      repo = this.open(wanted.url, sourceRepo);
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      return refusedRange(key, asSentence(error.message), clock.now());
    }
    const id = `${nameOf(key)} ${staleAt}`;
    const known = this.#answers.get(id);
    if (known) return known;
    const answer = this.#slots.run(hostOf(wanted), () =>
      readRange(
        {
          repo,
          findTickets: this.findTickets,
          now: clock.now(),
          isRepeat: staleAt !== undefined,
        },
        key,
      ),
    );
    this.#answers.set(id, answer);
    answer.catch(() => this.#answers.delete(id));
    return answer;
  }
}

type Due = WantedRange & { staleAt?: number };

function hostOf({ repo }: WantedRange): string {
  return repo.split('/')[0];
}
