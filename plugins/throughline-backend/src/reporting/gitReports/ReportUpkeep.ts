import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Store } from '../../database/Store';
import type { StageKey } from '../../model/stages';
import type { Clock } from '../../runtime/Clock';
import { messageOf } from '../../runtime/messageOf';
import { Throttle } from '../../runtime/Throttle';
import { letterFor } from './postReports';
import type { StageReporter } from './StageReporter';

const PAUSE_MS = 3_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** A comment's record is what keeps a pull request from getting a second one. */
const KEPT_DAYS = { past: 30, comment: 365 };

/**
 * Ends the reports that no rollout will end: those of a release that has left its line, and of a stage that is gone.
 * It finds them by comparing tables, so one that a crash has missed is found at the next look.
 */
export class ReportUpkeep {
  readonly #throttle = new Throttle(() => this.#start(), PAUSE_MS);
  #isLooking = false;
  #trimmedAt = -Infinity;

  constructor(
    private readonly reporter: StageReporter,
    private readonly services: {
      store: Store;
      clock: Clock;
      logger: LoggerService;
    },
  ) {}

  /** Returns at once. */
  lookSoon(): void {
    this.#throttle.ask('');
  }

  stop(): void {
    this.#throttle.stop();
  }

  async look(): Promise<void> {
    const { store, clock } = this.services;
    const { hostReports } = store;
    for (const key of await hostReports.withChangedLine())
      await this.#withApp(key, locked =>
        this.reporter.lineChanged(key, locked),
      );
    for (const key of await hostReports.ofRemovedStages())
      await this.#withApp(key, locked =>
        this.reporter.stageRemoved(key, locked),
      );
    const now = clock.now();
    if (now - this.#trimmedAt < HOUR_MS) return;
    this.#trimmedAt = now;
    for (const phase of ['past', 'comment'] as const)
      await hostReports.trim(phase, now - KEPT_DAYS[phase] * DAY_MS);
    await this.#postForgotten(now);
  }

  /** The outbox drops letters when it is full, or they are old. That must leave no status pending. */
  #postForgotten(now: number): Promise<void> {
    const since = now - KEPT_DAYS.past * DAY_MS;
    return this.services.store.transaction(async ({ hostReports, outbox }) => {
      const reports = await hostReports.takeForgotten(
        { since, before: now - HOUR_MS },
        now,
      );
      await outbox.add(reports.map(letterFor), now);
    });
  }

  #start(): void {
    if (this.#isLooking) {
      // The throttle starts its pause before it acts, so this waits for the next turn.
      this.lookSoon();
      return;
    }
    this.#isLooking = true;
    void this.look()
      .catch(error => {
        this.services.logger.warn(
          `The statuses on Git hosts cannot be brought up to date: ${messageOf(error)}`,
        );
        this.lookSoon();
      })
      .finally(() => (this.#isLooking = false));
  }

  #withApp(
    { app }: StageKey,
    work: (transaction: Store) => Promise<void>,
  ): Promise<void> {
    return this.services.store.transaction(async transaction => {
      if (await transaction.apps.find(app)) await transaction.apps.lock(app);
      await work(transaction);
    });
  }
}
