import type { HealthState } from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { RunningRecord } from '../model/running';
import type { StageKey } from '../model/stages';
import { fromJson, optionalNumber, type BigInteger } from './columns';
import { prepared } from './prepared';

interface Row extends StageKey {
  state: HealthState;
  reason: string;
  release: number | null;
  since: BigInteger;
  seen_at: BigInteger;
  stale: boolean;
  has_workloads: boolean;
  has_left_behind: boolean;
  notify_at: BigInteger | null;
  details: string;
  revision: number;
}

type Details = Pick<
  RunningRecord,
  | 'cluster'
  | 'namespace'
  | 'labelled'
  | 'workloads'
  | 'remains'
  | 'leftBehind'
  | 'spell'
>;

/** As much of a stage's record as a listing needs. */
export interface RunningSummary extends Omit<
  RunningRecord,
  keyof Details | 'notifyAt' | 'revision'
> {
  hasWorkloads: boolean;
  hasLeftBehind: boolean;
}

const SUMMARY = [
  'app',
  'stage',
  'state',
  'reason',
  'release',
  'since',
  'seen_at',
  'stale',
  'has_workloads',
  'has_left_behind',
] as const;

const ofApps = prepared<string[], Row>((knex, apps) =>
  knex('running').whereIn('app', apps).orderBy('stage'),
);

/** What each stage was last seen to run. A row goes with its stage. */
export class RunningTable {
  constructor(private readonly knex: Knex) {}

  /** Undefined until the stage has been seen. */
  async of({ app, stage }: StageKey): Promise<RunningRecord | undefined> {
    const row = await this.#rows().where({ app, stage }).first();
    return row && toRecord(row);
  }

  async ofApps(apps: string[]): Promise<RunningRecord[]> {
    return (await ofApps(this.knex, apps)).rows.map(toRecord);
  }

  async summaries(apps: string[]): Promise<RunningSummary[]> {
    return (
      await this.#rows()
        .whereIn('app', apps)
        .select(...SUMMARY)
    ).map(row => ({
      ...toSummary(row),
      hasWorkloads: Boolean(row.has_workloads),
      hasLeftBehind: Boolean(row.has_left_behind),
    }));
  }

  /** Those whose owner is due to be notified. */
  async due(now: number, limit: number): Promise<RunningRecord[]> {
    return (await this.#rows().where('notify_at', '<=', now).limit(limit)).map(
      toRecord,
    );
  }

  /** False, and no change, unless the stored record is still the one before this: revision 1 follows none. */
  async put(record: RunningRecord): Promise<boolean> {
    const { app, stage, revision } = record;
    if (revision > 1)
      return (
        (await this.#rows()
          .where({ app, stage, revision: revision - 1 })
          .update(toRow(record))) > 0
      );
    const inserted = await this.#rows()
      .insert(toRow(record))
      .onConflict(['app', 'stage'])
      .ignore()
      .returning('app');
    return inserted.length > 0;
  }

  #rows() {
    return this.knex<Row>('running');
  }
}

function toRow(record: RunningRecord): Row {
  const {
    cluster,
    namespace,
    labelled,
    workloads,
    remains,
    leftBehind,
    spell,
  } = record;
  const details: Details = {
    cluster,
    namespace,
    labelled,
    workloads,
    remains,
    leftBehind,
    spell,
  };
  return {
    app: record.app,
    stage: record.stage,
    state: record.state,
    reason: record.reason,
    release: record.release ?? null,
    since: record.since,
    seen_at: record.seenAt,
    stale: record.stale ?? false,
    has_workloads: workloads.some(({ objects }) => objects.length > 0),
    has_left_behind: leftBehind.length > 0 || remains !== undefined,
    notify_at: record.notifyAt ?? null,
    details: JSON.stringify(details),
    revision: record.revision,
  };
}

function toSummary(row: Pick<Row, (typeof SUMMARY)[number]>) {
  return {
    app: row.app,
    stage: row.stage,
    state: row.state,
    reason: row.reason,
    release: row.release ?? undefined,
    since: Number(row.since),
    seenAt: Number(row.seen_at),
    // SQLite gives a number.
    stale: row.stale ? (true as const) : undefined,
  };
}

function toRecord(row: Row): RunningRecord {
  return {
    ...fromJson<Details>(row.details),
    ...toSummary(row),
    notifyAt: optionalNumber(row.notify_at),
    revision: row.revision,
  };
}
