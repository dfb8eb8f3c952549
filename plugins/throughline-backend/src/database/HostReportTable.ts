import type { Knex } from 'knex';
import {
  reportId,
  type CommentReport,
  type HostReport,
  type ReportPhase,
  type Tracked,
} from '../model/hostReports';
import type { StageKey } from '../model/stages';
import { fromJson, type BigInteger } from './columns';

interface Row {
  id: string;
  /** This and `stage` are empty for a comment. */
  app: string;
  stage: string;
  release: number;
  phase: ReportPhase;
  wanted: string;
  written: string | null;
  /** The release's entry in the stage's line, as it was when a waiting status was worded. */
  line_entry: string | null;
  revision: number;
  sent_revision: number;
  failures: number;
  refusals: number;
  changed_at: BigInteger;
  due_at: BigInteger;
  held_until: BigInteger;
}

/** A report that this process alone may send, until `until`. */
export interface HeldReport {
  id: string;
  until: number;
  revision: number;
  report: HostReport;
  /** What its writer has remembered. */
  written?: unknown;
  failures: number;
  refusals: number;
}

type Retry = Pick<HeldReport, 'failures' | 'refusals'> & { dueAt: number };

/** What Git hosts should show. A change replaces what has not been sent, so a host hears only the present state. */
export class HostReportTable {
  constructor(private readonly knex: Knex) {}

  /** The stage's reports that are not past, and those of releases above `above`. */
  async of({ app, stage }: StageKey, above?: number): Promise<Tracked[]> {
    const rows = await this.#rows()
      .select('phase', 'wanted')
      .where({ app, stage })
      .where(query => {
        query.whereIn('phase', ['waiting', 'running', 'live']);
        if (above !== undefined) query.orWhere('release', '>', above);
      });
    return rows.map(({ phase, wanted }) => ({
      phase,
      report: fromJson(wanted),
    }));
  }

  /** True if the host has to be told. */
  async put({ report, phase }: Tracked, now: number): Promise<boolean> {
    if (await this.#add({ report, phase }, now, 1)) return true;
    const id = reportId(report);
    const wanted = JSON.stringify(report);
    const changed = await this.#rows()
      .where({ id })
      .whereNot({ wanted })
      .update({
        phase,
        wanted,
        release: releaseOf(report),
        revision: this.knex.raw('revision + 1'),
        refusals: 0,
        changed_at: now,
        due_at: 0,
      });
    if (!changed)
      await this.#rows().where({ id }).update({ phase, changed_at: now });
    return changed > 0;
  }

  /** The stored report, or else the blank one. No other transaction changes it before this one ends. */
  async lockComment(blank: CommentReport, now: number): Promise<CommentReport> {
    await this.#add({ report: blank, phase: 'comment' }, now, 0);
    const [row] = await this.#rows()
      .where({ id: reportId(blank) })
      .forUpdate();
    return fromJson(row.wanted);
  }

  /** Stages in which a release has left the line, or waits for something else than its status says. */
  withChangedLine(): Promise<StageKey[]> {
    return this.#rows()
      .distinct('app', 'stage')
      .where({ phase: 'waiting' })
      .whereNotExists(
        this.#lineEntry().whereRaw('line.request = host_reports.line_entry'),
      );
  }

  /** Records that the stage's waiting statuses agree with its line. The app must be locked. */
  async noteLine({ app, stage }: StageKey): Promise<void> {
    await this.#rows()
      .where({ app, stage, phase: 'waiting' })
      .update('line_entry', this.#lineEntry());
  }

  /** Stages that have been decommissioned, and are still shown as deployed. */
  ofRemovedStages(only?: StageKey): Promise<StageKey[]> {
    return this.#rows()
      .distinct('app', 'stage')
      .where(only ? { app: only.app, stage: only.stage } : {})
      .whereIn('phase', ['running', 'live'])
      .whereNotExists(
        this.knex('stages')
          .select('name')
          .whereRaw('stages.app = host_reports.app')
          .whereRaw('stages.name = host_reports.stage'),
      );
  }

  /** Unsent reports that changed after `since`, and that nobody has tried since `before`. They count as tried `now`. */
  async takeForgotten(
    { since, before }: { since: number; before: number },
    now: number,
  ): Promise<HostReport[]> {
    const rows = await this.#rows()
      .whereRaw('revision > sent_revision')
      .whereBetween('changed_at', [since, before])
      .where('due_at', '<', before)
      .update({ due_at: now })
      .returning('wanted');
    return rows.map(({ wanted }) => fromJson(wanted));
  }

  async trim(phase: ReportPhase, before: number): Promise<void> {
    await this.#rows()
      .where({ phase })
      .where('changed_at', '<', before)
      .delete();
  }

  /** Undefined if there is nothing to send. A number says when to ask again. */
  async hold(
    id: string,
    now: number,
    until: number,
  ): Promise<HeldReport | number | undefined> {
    const unsent = () =>
      this.#rows().where({ id }).whereRaw('revision > sent_revision');
    const [row] = await unsent()
      .where('due_at', '<=', now)
      .where('held_until', '<=', now)
      .update({ held_until: until })
      .returning('*');
    if (!row) {
      const other = await unsent().select('due_at').first();
      return other && Number(other.due_at);
    }
    const { revision, failures, refusals, wanted, written } = row;
    return {
      id,
      until,
      revision,
      failures,
      refusals,
      report: fromJson(wanted),
      written: written === null ? undefined : fromJson(written),
    };
  }

  /** Also prolongs the hold. False if another process has taken the report over. */
  async remember(
    held: HeldReport,
    written: unknown,
    until: number,
  ): Promise<boolean> {
    const changed = await this.#held(held).update({
      written: JSON.stringify(written),
      held_until: until,
    });
    return changed > 0;
  }

  /** Ends the hold. Without `retry`, the revision that was held is not sent again. */
  async release(held: HeldReport, retry?: Retry): Promise<void> {
    const { revision } = held;
    if (retry)
      await this.#held(held)
        .where({ revision })
        .update({ due_at: Math.ceil(retry.dueAt), refusals: retry.refusals });
    await this.#held(held).update({
      held_until: 0,
      failures: retry?.failures ?? 0,
      ...(!retry && { sent_revision: revision }),
    });
  }

  async #add(
    { report, phase }: Tracked,
    now: number,
    revision: number,
  ): Promise<boolean> {
    const { app, stage } =
      report.kind === 'comment' ? { app: '', stage: '' } : report;
    const added = await this.#rows()
      .insert({
        id: reportId(report),
        app,
        stage,
        release: releaseOf(report),
        phase,
        wanted: JSON.stringify(report),
        revision,
        sent_revision: 0,
        failures: 0,
        refusals: 0,
        changed_at: now,
        due_at: 0,
        held_until: 0,
      })
      .onConflict('id')
      .ignore()
      .returning('id');
    return added.length > 0;
  }

  #lineEntry() {
    return this.knex('pending_promotions as line')
      .select('line.request')
      .whereRaw('line.app = host_reports.app')
      .whereRaw('line.stage = host_reports.stage')
      .where('line.release', this.knex.ref('host_reports.release'));
  }

  #held({ id, until }: HeldReport) {
    return this.#rows().where({ id, held_until: until });
  }

  #rows() {
    return this.knex<Row>('host_reports');
  }
}

function releaseOf(report: HostReport): number {
  return report.kind === 'status' ? report.release : 0;
}
