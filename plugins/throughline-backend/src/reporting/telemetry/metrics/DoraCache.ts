import type { LoggerService } from '@backstage/backend-plugin-api';
import type { StageDora } from '@throughline/backstage-plugin-common';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Store } from '../../../database/Store';
import { messageOf } from '../../../runtime/messageOf';
import { withDeadline } from '../../../runtime/withDeadline';
import { DAY_MS, measurerOf } from '../../dora/measure';
import { DEFAULT_DAYS } from '../../dora/readDora';
import type { Retention } from '../../dora/recordedSince';

const FRESH_MS = 300_000;
const APPS_PER_QUERY = 10;
const WAIT_MS = 1_000;
/** Read again each time, longest unread first, for what no stamp shows, such as the rollouts that retention removes. */
const APPS_IN_TURN = 50;

interface Entry {
  stamp?: string;
  measure: ReturnType<typeof measurerOf>;
  stages: StageDora[];
  measuredAt: number;
}

export interface DoraReading {
  apps: ReadonlyMap<string, Pick<Entry, 'stages'>>;
  /** False until every app has been read once. */
  isWhole: boolean;
}

/** Each app's deployments, so that its history is read only when it has changed, and not as the window moves. */
export class DoraCache {
  /** In the order in which they were read. */
  readonly #apps = new Map<string, Entry>();
  readonly #stale = new Set<string>();
  #comparedAt = -Infinity;
  #isWhole = false;
  #refreshing?: Promise<void>;
  #lastStep: Promise<unknown> = Promise.resolve();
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

  /** Of all apps. A refresh that takes long goes on in the background, and the last values serve meanwhile. */
  async read(): Promise<DoraReading> {
    this.#refreshing ??= this.#refresh()
      .then(
        () => void (this.#isWhole = true),
        error =>
          this.logger.warn(
            `The DORA metrics are out of date: ${messageOf(error)}`,
          ),
      )
      .finally(() => (this.#refreshing = undefined));
    await withDeadline('A refresh', WAIT_MS, this.#refreshing).catch(() => {});
    return { apps: this.#apps, isWhole: this.#isWhole };
  }

  /** Up to date for these apps. It reads no other app's history. */
  async of(apps: string[]): Promise<DoraReading['apps']> {
    await this.#refresh(apps);
    return this.#apps;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([this.#refreshing, this.#lastStep]);
  }

  async #refresh(apps?: string[]): Promise<void> {
    await this.#inTurn(() => this.#compare());
    const pending = (
      apps ?? [...new Set([...this.#stale, ...this.#apps.keys()])]
    ).filter(app => this.#stale.has(app) || this.#hasMoved(app));
    while (pending.length > 0 && !this.#stopped) {
      const some = pending.splice(0, APPS_PER_QUERY);
      await this.#inTurn(() => this.#update(some));
      // SQLite's driver is synchronous.
      await yieldToOthers();
    }
    await this.#lastStep;
  }

  /** One at a time, so that an older read never replaces a newer one. */
  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#lastStep.then(step);
    this.#lastStep = done.catch(() => {});
    return done;
  }

  /** News from other replicas can be lost. */
  async #compare(): Promise<void> {
    if (this.now() - this.#comparedAt < FRESH_MS) return;
    const stamps = await this.store.history.stamps();
    const known = [...this.#apps.keys()];
    for (const app of known.slice(0, APPS_IN_TURN)) this.#stale.add(app);
    for (const app of [...known, ...stamps.keys()])
      if (stamps.get(app) !== this.#apps.get(app)?.stamp) this.#stale.add(app);
    this.#comparedAt = this.now();
  }

  #hasMoved(app: string): boolean {
    return (this.#apps.get(app)?.measuredAt ?? Infinity) < this.#comparedAt;
  }

  async #update(apps: string[]): Promise<void> {
    const stale = apps.filter(app => this.#stale.delete(app));
    try {
      if (stale.length > 0) await this.#readHistories(stale);
    } catch (error) {
      for (const app of stale) this.#stale.add(app);
      throw error;
    }
    const window = this.#window();
    for (const app of apps) {
      const entry = this.#apps.get(app);
      if (!entry || !this.#hasMoved(app)) continue;
      entry.stages = entry.measure(window);
      entry.measuredAt = window.until;
    }
  }

  async #readHistories(apps: string[]): Promise<void> {
    // First, so that a change in between shows as a change later.
    const stamps = await this.store.history.stamps(apps);
    const histories = Map.groupBy(
      await this.store.history.of(apps),
      ({ app }) => app,
    );
    const window = this.#window();
    for (const app of apps) {
      this.#apps.delete(app);
      const history = histories.get(app);
      if (!history) continue;
      const measure = measurerOf(history, window, this.retention);
      this.#apps.set(app, {
        stamp: stamps.get(app),
        measure,
        stages: measure(window),
        measuredAt: window.until,
      });
    }
  }

  #window() {
    const until = this.now();
    return { since: until - DEFAULT_DAYS * DAY_MS, until };
  }
}
