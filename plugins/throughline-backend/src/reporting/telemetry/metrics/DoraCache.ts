import type { LoggerService } from '@backstage/backend-plugin-api';
import type { StageDora } from '@throughline/backstage-plugin-common';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Store } from '../../../database/Store';
import { messageOf } from '../../../runtime/messageOf';
import { withDeadline } from '../../../runtime/withDeadline';
import { DAY_MS, measure } from '../../dora/measure';
import { DEFAULT_DAYS } from '../../dora/readDora';
import type { Retention } from '../../dora/recordedSince';

const FRESH_MS = 300_000;
const APPS_PER_QUERY = 10;
const WAIT_MS = 1_000;

/** Every app's measures, so that a scrape reads the history only of the apps that have changed. */
export class DoraCache {
  readonly #apps = new Map<string, StageDora[]>();
  readonly #stale = new Set<string>();
  #listedAt = -Infinity;
  #refreshing?: Promise<void>;
  #stopped = false;

  constructor(
    private readonly store: Store,
    private readonly retention: Retention,
    private readonly now: () => number,
    private readonly logger: LoggerService,
  ) {}

  changed(app: string): void {
    this.#stale.add(app);
  }

  /** A refresh that takes long goes on in the background, and the last values serve meanwhile. */
  async read(): Promise<ReadonlyMap<string, StageDora[]>> {
    await withDeadline('A refresh', WAIT_MS, this.readWhole()).catch(() => {});
    return this.#apps;
  }

  async readWhole(): Promise<ReadonlyMap<string, StageDora[]>> {
    this.#refreshing ??= this.#refresh()
      .catch(error =>
        this.logger.warn(
          `The DORA metrics are out of date: ${messageOf(error)}`,
        ),
      )
      .finally(() => (this.#refreshing = undefined));
    await this.#refreshing;
    return this.#apps;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#refreshing;
  }

  async #refresh(): Promise<void> {
    // The window moves, and news from other replicas can be lost.
    if (this.now() - this.#listedAt >= FRESH_MS) {
      const places = await this.store.stages.places();
      for (const app of this.#apps.keys()) this.#stale.add(app);
      for (const { app } of places) this.#stale.add(app);
      this.#listedAt = this.now();
    }
    const pending = [...this.#stale];
    while (pending.length > 0 && !this.#stopped) {
      const apps = pending.splice(0, APPS_PER_QUERY);
      for (const app of apps) this.#stale.delete(app);
      const history = await this.store.history.of(apps);
      const until = this.now();
      const window = {
        since: until - DEFAULT_DAYS * DAY_MS,
        until,
        retention: this.retention,
      };
      for (const app of apps) {
        const own = history.filter(rollout => rollout.app === app);
        if (own.length > 0) this.#apps.set(app, measure(own, window));
        else this.#apps.delete(app);
      }
      // SQLite's driver is synchronous.
      await yieldToOthers();
    }
  }
}
