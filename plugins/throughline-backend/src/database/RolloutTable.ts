import { NotFoundError } from '@backstage/errors';
import type {
  RolloutState,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { Rollout, RolloutSummary } from '../model/rollouts/types';
import { fromJson, optionalNumber, type BigInteger } from './columns';
import { assertFormat, FORMAT, type Versioned } from './format';
import { prepared } from './prepared';

interface SummaryRow {
  id: string;
  app: string;
  sequence: number;
  stage: string;
  release: number;
  state: RolloutState;
  reason: string;
  trace_id: string;
  span_id: string;
  created_at: BigInteger;
  finished_at: BigInteger | null;
  promoted_by: string | null;
  warnings: string | null;
  decision: string | null;
}

interface Row extends SummaryRow, Versioned {
  target: string;
  links: string;
  steps: string;
  plan: string | null;
}

const SUMMARY: Array<keyof SummaryRow> = [
  'id',
  'app',
  'sequence',
  'stage',
  'release',
  'state',
  'reason',
  'trace_id',
  'span_id',
  'created_at',
  'finished_at',
  'promoted_by',
  'warnings',
  'decision',
];

export type RolloutFilter = Pick<RolloutSummary, 'app'> &
  Partial<Pick<RolloutSummary, 'stage' | 'release' | 'state'>>;

const byId = prepared<Pick<Row, 'app' | 'id'>, Row>((knex, key) =>
  knex('rollouts').where(key),
);
const summaries = prepared<
  { filter: RolloutFilter; limit: number; before?: number },
  SummaryRow
>((knex, { filter, limit, before }) => {
  const query = knex('rollouts')
    .select(SUMMARY)
    .where(filter)
    .orderBy('sequence', 'desc')
    .limit(limit);
  return before === undefined ? query : query.where('sequence', '<', before);
});
const highestIn = prepared<Pick<Row, 'app' | 'stage'>, Pick<Row, 'release'>>(
  (knex, key) =>
    knex('rollouts')
      .select('release')
      .where(key)
      .orderBy('release', 'desc')
      .limit(1),
);
const insert = prepared<Partial<Row>>((knex, row) =>
  knex('rollouts').insert(row),
);
const update = prepared<{ id: string; change: Partial<Row> }>(
  (knex, { id, change }) => knex('rollouts').where({ id }).update(change),
);

export class RolloutTable {
  constructor(private readonly knex: Knex) {}

  async get(app: string, id: string): Promise<Rollout> {
    const [row] = (await byId(this.knex, { app, id })).rows;
    if (!row) throw new NotFoundError(`${app} has no rollout "${id}".`);
    assertFormat(row, `Rollout ${id}`);
    return {
      ...toSummary(row),
      target: fromJson(row.target),
      links: fromJson(row.links),
      root: fromJson(row.steps),
      plan: row.plan === null ? undefined : fromJson(row.plan),
    };
  }

  async stageOf(app: string, id: string): Promise<string | undefined> {
    return (await this.#rows().select('stage').where({ app, id }).first())
      ?.stage;
  }

  /** Newest first. */
  async list(
    filter: RolloutFilter,
    limit: number,
    beforeSequence?: number,
  ): Promise<RolloutSummary[]> {
    const { rows } = await summaries(this.knex, {
      filter,
      limit,
      before: beforeSequence,
    });
    return rows.map(toSummary);
  }

  async newest(filter: RolloutFilter): Promise<RolloutSummary | undefined> {
    return (await this.list(filter, 1))[0];
  }

  async findByTrace(
    app: string,
    traceId: string,
  ): Promise<RolloutSummary | undefined> {
    const row = await this.#rows()
      .select(SUMMARY)
      .where({ app, trace_id: traceId })
      .first();
    return row && toSummary(row);
  }

  /** `start` is hex digits. */
  async releasesByTrace(app: string, start: string): Promise<number[]> {
    const rows = await this.#rows()
      .select('release')
      .where({ app })
      .whereBetween('trace_id', [start, start.padEnd(32, 'f')]);
    return rows.map(({ release }) => release);
  }

  /** The highest release that has had a rollout in the stage, or 0. */
  async highestRelease(app: string, stage: string): Promise<number> {
    const { rows } = await highestIn(this.knex, { app, stage });
    return rows.at(0)?.release ?? 0;
  }

  /** The highest release below `below` that has succeeded in all of the stages, or in any. */
  async highestPassed(
    app: string,
    stages: string[],
    mode: 'all' | 'any',
    below: number,
  ): Promise<number | undefined> {
    const passedIn = (stage: string) =>
      this.#rows().select('release').where({ app, stage, state: 'Succeeded' });
    let highest: number | undefined;
    for (const [first, ...others] of mode === 'all'
      ? [stages]
      : stages.map(stage => [stage])) {
      const query = passedIn(first)
        .where('release', '<', below)
        .orderBy('release', 'desc');
      for (const stage of others) query.whereIn('release', passedIn(stage));
      const row = await query.first();
      if (row) highest = Math.max(highest ?? 0, row.release);
    }
    return highest;
  }

  /** When the stay that a success began was ended, by another release or by a failure. */
  async endOfStay({
    app,
    stage,
    release,
    sequence,
  }: RolloutSummary): Promise<number | undefined> {
    const row = await this.#rows()
      .select('created_at')
      .where({ app, stage })
      .where('sequence', '>', sequence)
      .where(query => query.whereNot({ release }).orWhere({ state: 'Failed' }))
      .orderBy('sequence')
      .first();
    return row && Number(row.created_at);
  }

  /** Newest first, with the traces that each root links to. */
  async history(
    app: string,
  ): Promise<Array<RolloutSummary & { linked: string[] }>> {
    const rows = await this.#rows()
      .select([...SUMMARY, 'links'])
      .where({ app })
      .orderBy('sequence', 'desc');
    return rows.map(row => ({
      ...toSummary(row),
      linked: fromJson<SpanLink[]>(row.links).map(link => link.traceId),
    }));
  }

  /** With their spans and logs. */
  async remove(
    app: string,
    which: { ids: string[] } | { stage: string },
  ): Promise<void> {
    const query = this.#rows().where({ app });
    await (
      'ids' in which ? query.whereIn('id', which.ids) : query.where(which)
    ).delete();
  }

  async insert(rollout: Rollout): Promise<void> {
    await insert(this.knex, {
      id: rollout.id,
      app: rollout.app,
      sequence: rollout.sequence,
      stage: rollout.stage,
      release: rollout.release,
      trace_id: rollout.traceId,
      span_id: rollout.spanId,
      created_at: rollout.createdAt,
      promoted_by: rollout.promotedBy ?? null,
      decision: rollout.decision ? JSON.stringify(rollout.decision) : null,
      target: JSON.stringify(rollout.target),
      links: JSON.stringify(rollout.links),
      format: FORMAT,
      ...progressOf(rollout),
    });
  }

  async update(before: Rollout, after: Rollout): Promise<void> {
    const plan =
      after.plan === before.plan ? {} : { plan: JSON.stringify(after.plan) };
    await update(this.knex, {
      id: after.id,
      change: { ...progressOf(after), ...plan },
    });
  }

  #rows() {
    return this.knex<Row>('rollouts');
  }
}

function progressOf({
  state,
  reason,
  finishedAt,
  root,
  warnings,
}: Rollout): Partial<Row> {
  return {
    state,
    reason,
    finished_at: finishedAt ?? null,
    steps: JSON.stringify(root),
    warnings: warnings ? JSON.stringify(warnings) : null,
  };
}

function toSummary(row: SummaryRow): RolloutSummary {
  return {
    id: row.id,
    app: row.app,
    sequence: row.sequence,
    stage: row.stage,
    release: row.release,
    state: row.state,
    reason: row.reason,
    traceId: row.trace_id,
    spanId: row.span_id,
    createdAt: Number(row.created_at),
    finishedAt: optionalNumber(row.finished_at),
    promotedBy: row.promoted_by ?? undefined,
    decision: row.decision === null ? undefined : fromJson(row.decision),
    warnings: row.warnings === null ? undefined : fromJson(row.warnings),
  };
}
