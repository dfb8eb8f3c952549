import type { LoggerService } from '@backstage/backend-plugin-api';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../../config/settings';
import type { HeldReport } from '../../database/HostReportTable';
import type { Store } from '../../database/Store';
import type { GitHosts } from '../../gitHosts/GitHosts';
import { UnknownCommit } from '../../gitHosts/reports/repoReports';
import type { TakeWrite } from '../../gitHosts/reports/types';
import type { HostReport } from '../../model/hostReports';
import { backoff } from '../../runtime/backoff';
import type { Clock } from '../../runtime/Clock';
import { messageOf } from '../../runtime/messageOf';
import { isSkipped, OpenRepos } from './OpenRepos';
import { hasComment, writeComment } from './writers/writeComment';
import { hasDeployment, writeDeployments } from './writers/writeDeployments';
import { writeStatus } from './writers/writeStatus';
import type { Writing } from './writers/Writing';

export interface SenderServices {
  store: Store;
  gitHosts: GitHosts;
  settings: Pick<Settings, 'allowedSources' | 'gitReports'>;
  clock: Clock;
  logger: LoggerService;
}

export type Fate = 'done' | 'refused' | { retryAt: number };

/** Longer than the two calls that may lie between two renewals. */
const HOLD_MS = 90_000;
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const LONGEST_BACKOFF_MS = 5 * MINUTE_MS;
/** Time for someone to grant a right, or to push a commit. */
const AFTER_REFUSAL_MS = [MINUTE_MS, 10 * MINUTE_MS, HOUR_MS];
const SWITCHES = {
  status: 'statuses',
  deployment: 'deployments',
  comment: 'comments',
} as const;

/** Brings one thing on a Git host to its present state. Only one process does so at a time. */
export class ReportSender {
  readonly #logged = new LRUCache<string, true>({
    max: 1_000,
    ttl: 24 * HOUR_MS,
  });

  constructor(private readonly services: SenderServices) {}

  async send(id: string): Promise<Fate> {
    const { store, clock } = this.services;
    const now = clock.now();
    const held = await store.hostReports.hold(id, now, now + HOLD_MS);
    if (held === undefined) return 'done';
    if (typeof held === 'number') return { retryAt: held };
    try {
      await this.#write(held);
    } catch (error) {
      const retry = this.#retryAfter(error, held);
      await store.hostReports.release(held, retry);
      return retry ? { retryAt: retry.dueAt } : 'refused';
    }
    await store.hostReports.release(held);
    return 'done';
  }

  async #write(held: HeldReport): Promise<void> {
    const { store, gitHosts, settings, clock } = this.services;
    const { report } = held;
    // The operator may have changed their mind since it was stored.
    if (
      !settings.gitReports[SWITCHES[report.kind]] ||
      isSkipped(report.repo, settings)
    )
      return;
    // A repo that has been closed to the app only has corrected what it shows.
    if (!isOnHost(held) && !(await this.#isOpen(report))) return;
    const writing = <Memory>(): Writing<Memory> => ({
      host: gitHosts.repo(report.repo).reports(this.#takeWrite),
      written: held.written as Memory | undefined,
      async remember(written) {
        const until = clock.now() + HOLD_MS;
        if (!(await store.hostReports.remember(held, written, until)))
          throw new StepDelay('another replica has taken a report over');
        held.until = until;
      },
    });
    if (report.kind === 'status') await writeStatus(report, writing());
    else if (report.kind === 'comment') await writeComment(report, writing());
    else await writeDeployments(report, writing());
  }

  async #isOpen(report: HostReport): Promise<boolean> {
    const about = report.kind === 'comment' ? report.passages : [report];
    for (const name of new Set(about.map(({ app }) => app))) {
      const app = await this.services.store.apps.find(name);
      if (app && new OpenRepos(app, this.services).find(report.repo))
        return true;
    }
    return false;
  }

  readonly #takeWrite: TakeWrite = async (quota, rate) => {
    const { store, settings, clock } = this.services;
    const perHour = settings.gitReports.writesPerHour ?? rate.perHour;
    const everyMs = Math.ceil(HOUR_MS / perHour);
    const burst = Math.min(rate.burst, perHour);
    const next = await store.hostQuotas.take(
      quota,
      { everyMs, burst },
      clock.now(),
    );
    if (next === undefined)
      return () => store.hostQuotas.giveBack(quota, everyMs);
    throw new StepDelay(
      `${quota} is told of no more than ${perHour} changes an hour (throughline.gitReports.writesPerHour)`,
      next,
    );
  };

  #retryAfter(error: unknown, held: HeldReport) {
    const { failures, refusals, report } = held;
    const now = this.services.clock.now();
    const said = messageOf(error);
    if (error instanceof StepFailure) {
      this.#logOnce(said, `A report to a Git host was refused: ${said}.`);
      // To give up, as on a token that has expired overnight, would leave an earlier state there for good.
      const isStale = isOnHost(held) && !(error instanceof UnknownCommit);
      const wait = AFTER_REFUSAL_MS.at(refusals) ?? (isStale && HOUR_MS);
      return wait
        ? { dueAt: now + wait, failures, refusals: refusals + 1 }
        : undefined;
    }
    const isDelay = error instanceof StepDelay;
    const { host } = new URL(report.repo);
    this.#logOnce(
      isDelay ? `${host} ${error.notBefore === undefined}` : said,
      `Reports to ${host} wait in the database: ${said}.`,
    );
    const dueAt = Math.max(
      (isDelay && error.notBefore) || 0,
      now + backoff(failures + 6, LONGEST_BACKOFF_MS),
    );
    return { dueAt, failures: failures + 1, refusals };
  }

  #logOnce(key: string, message: string): void {
    if (this.#logged.has(key)) return;
    this.#logged.set(key, true);
    this.services.logger.warn(message);
  }
}

/** Whether the host is known to show an earlier state of the report. */
function isOnHost({ report, written }: HeldReport): boolean {
  if (written === undefined) return false;
  if (report.kind === 'status') return true;
  return report.kind === 'comment'
    ? hasComment(written)
    : hasDeployment(written);
}
