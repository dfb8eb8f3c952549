import type { Knex } from 'knex';
import type { SpanRecord } from '../model/tracing/spans';
import { fromJson, optionalNumber, type BigInteger } from './columns';
import { prepared } from './prepared';

interface SpanRow {
  rollout_id: string;
  span_id: string;
  parent_span_id: string | null;
  position: number;
  name: string;
  started_at: BigInteger;
  ended_at: BigInteger | null;
  status: SpanRecord['status'];
  status_message: string | null;
  attributes: string;
  links: string;
}

interface LogRow {
  rollout_id: string;
  span_id: string;
  attempt: number;
  text: string;
}

export interface LogRecord {
  spanId: string;
  attempt: number;
  text: string;
}

// SQLite refuses more than 500 rows in one insert.
const ROWS_PER_INSERT = 200;

const putSpans = prepared<SpanRow[]>((knex, rows) =>
  knex('spans').insert(rows).onConflict(['rollout_id', 'span_id']).merge(),
);
const putLog = prepared<LogRow>((knex, row) =>
  knex('logs')
    .insert(row)
    .onConflict(['rollout_id', 'span_id', 'attempt'])
    .merge(),
);

/** Spans, and the output that belongs to them. */
export class TraceTables {
  constructor(private readonly knex: Knex) {}

  async putSpans(rolloutId: string, spans: SpanRecord[]): Promise<void> {
    const rows = spans.map(span => toRow(rolloutId, span));
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      await putSpans(this.knex, rows.slice(start, start + ROWS_PER_INSERT));
    }
  }

  /** Stores those that are new, and gives them. It leaves out the spans of a rollout that has been removed. */
  async addSpans<S extends SpanRecord & { rolloutId: string }>(
    spans: S[],
  ): Promise<S[]> {
    if (spans.length === 0) return [];
    const kept = new Set(
      await this.knex<{ id: string }>('rollouts')
        .whereIn('id', [...new Set(spans.map(span => span.rolloutId))])
        .pluck('id'),
    );
    const rows = spans
      .filter(span => kept.has(span.rolloutId))
      .map(span => toRow(span.rolloutId, span));
    const added = new Set<string>();
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      const inserted = await this.knex<SpanRow>('spans')
        .insert(rows.slice(start, start + ROWS_PER_INSERT))
        .onConflict(['rollout_id', 'span_id'])
        .ignore()
        .returning(['rollout_id', 'span_id']);
      for (const row of inserted) added.add(`${row.rollout_id}/${row.span_id}`);
    }
    // Of two with one id, the first was stored.
    return spans.filter(span =>
      added.delete(`${span.rolloutId}/${span.spanId}`),
    );
  }

  async spansOf(rolloutId: string): Promise<SpanRecord[]> {
    const rows = await this.knex<SpanRow>('spans')
      .where({ rollout_id: rolloutId })
      .orderBy('position');
    return rows.map(row => ({
      spanId: row.span_id,
      parentSpanId: row.parent_span_id ?? undefined,
      position: row.position,
      name: row.name,
      startedAt: Number(row.started_at),
      endedAt: optionalNumber(row.ended_at),
      status: row.status,
      statusMessage: row.status_message ?? undefined,
      attributes: fromJson(row.attributes),
      links: fromJson(row.links),
    }));
  }

  async putLogs(rolloutId: string, logs: LogRecord[]): Promise<void> {
    for (const { spanId, attempt, text } of logs) {
      await putLog(this.knex, {
        rollout_id: rolloutId,
        span_id: spanId,
        attempt,
        text,
      });
    }
  }

  logsOf(
    rolloutId: string,
    spanId: string,
  ): Promise<Array<Omit<LogRecord, 'spanId'>>> {
    return this.knex<LogRow>('logs')
      .select('attempt', 'text')
      .where({ rollout_id: rolloutId, span_id: spanId })
      .orderBy('attempt');
  }
}

function toRow(rolloutId: string, span: SpanRecord): SpanRow {
  return {
    rollout_id: rolloutId,
    span_id: span.spanId,
    parent_span_id: span.parentSpanId ?? null,
    position: span.position,
    name: span.name,
    started_at: span.startedAt,
    ended_at: span.endedAt ?? null,
    status: span.status,
    status_message: span.statusMessage ?? null,
    attributes: JSON.stringify(span.attributes),
    links: JSON.stringify(span.links),
  };
}
