import type { LoggerService } from '@backstage/backend-plugin-api';
import { StepDelay } from '@throughline/backstage-plugin-node';
import type { CommitRead } from '../../database/CommitReadTable';
import type { Store } from '../../database/Store';
import { releaseCommits } from '../../model/changes/releaseCommits';
import { backoff } from '../../runtime/backoff';
import type { Clock } from '../../runtime/Clock';
import { logError } from '../../runtime/logError';
import type { Changes } from './Changes';
import { sidesInStage, sidesOfRelease } from './sides';

/** With a few calls for each, this stays below the 900 requests a minute at which GitHub makes everyone wait. */
const STARTS_PER_TICK = 2;
const AT_ONCE = 16;
const CLAIM_MS = 300_000;
const LONGEST_WAIT_MS = 600_000;
/** A refusal is asked about again for about an hour. After that, only when someone looks. */
const ATTEMPTS_IF_REFUSED = 16;

/** Reads each new release's commits in the background, so that they are there when the Git host is not. */
export class CommitReader {
  readonly #running = new Set<Promise<void>>();
  #stopped = false;

  constructor(
    private readonly services: {
      store: Store;
      changes: Changes;
      clock: Clock;
      logger: LoggerService;
    },
  ) {}

  /** Call it every second. It does not wait for what it starts. */
  async tick(): Promise<void> {
    const { store, clock, logger } = this.services;
    const limit = Math.min(STARTS_PER_TICK, AT_ONCE - this.#running.size);
    if (limit === 0 || this.#stopped) return;
    const now = clock.now();
    for (const read of await store.commitReads.claim(
      limit,
      now,
      now + CLAIM_MS,
    )) {
      const running: Promise<void> = this.#attempt(read)
        .catch(error => {
          if (!this.#stopped)
            logError(
              logger,
              `The commits of release ${read.release} of ${read.app} could not be read, and will be again`,
              error,
            );
        })
        .finally(() => this.#running.delete(running));
      this.#running.add(running);
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#running);
  }

  /** Waits for no Git host. What is not read stays in the queue. */
  stop(): void {
    this.#stopped = true;
  }

  async #attempt(read: CommitRead & { attempts: number }): Promise<void> {
    const { store, clock } = this.services;
    const later = (notBefore = 0) =>
      store.commitReads.postpone(
        read,
        Math.max(
          notBefore,
          clock.now() + backoff(read.attempts + 3, LONGEST_WAIT_MS),
        ),
      );
    try {
      const staleAt = await this.#read(read);
      if (staleAt !== undefined && read.attempts < ATTEMPTS_IF_REFUSED)
        await later(staleAt);
      else await store.commitReads.remove(read);
      if (read.stage) await store.line.makeDue(read.app);
    } catch (error) {
      if (!(error instanceof StepDelay)) throw error;
      await later(error.notBefore);
    }
  }

  /** Gives the time from which the Git host may have a better answer. */
  async #read({
    app,
    release: id,
    stage,
  }: CommitRead): Promise<number | undefined> {
    const { store, changes } = this.services;
    const [release] = await store.releases.getMany(app, [id]);
    if (!release) return undefined;
    const { list, doubtful } = await changes.readWhole(
      await (stage
        ? sidesInStage(store, stage, release)
        : sidesOfRelease(store, release)),
    );
    if (!stage && list.added.length > 0)
      await store.transaction(transaction =>
        transaction.releaseCommits.replace(
          app,
          id,
          releaseCommits(release, list.added),
        ),
      );
    return doubtful.length > 0
      ? Math.min(...doubtful.map(({ staleAt }) => staleAt))
      : undefined;
  }
}
