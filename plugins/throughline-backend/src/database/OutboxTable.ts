import type { Knex } from 'knex';
import { fromJson, type BigInteger } from './columns';
import { isPostgres } from './engine';
import { prepared } from './prepared';

interface Row {
  id: BigInteger;
  channel: string;
  created_at: BigInteger;
  due_at: BigInteger;
  attempts: number;
  payload: string;
}

export interface Letter {
  channel: string;
  /** Stored as JSON, and read after an upgrade: add only optional fields. */
  payload: object;
}

export interface Message<T> {
  id: number;
  /** How often it has been postponed. */
  attempts: number;
  payload: T;
}

export interface Backlog {
  channel: string;
  length: number;
  oldestAt: number;
}

// SQLite refuses more than 500 rows in one insert.
const ROWS_PER_INSERT = 200;

const insert = prepared<Array<Omit<Row, 'id'>>>((knex, rows) =>
  knex('outbox').insert(rows),
);

/** What is still to be sent. A claim only moves a message's due time, so a dead process's claims end by themselves. */
export class OutboxTable {
  constructor(private readonly knex: Knex) {}

  async add(letters: Letter[], now: number): Promise<void> {
    const rows = letters.map(({ channel, payload }) => ({
      channel,
      created_at: now,
      due_at: 0,
      attempts: 0,
      payload: JSON.stringify(payload),
    }));
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT)
      await insert(this.knex, rows.slice(start, start + ROWS_PER_INSERT));
  }

  /** Those of the channels that have something to send. One read, of one index entry for each. */
  async due(channels: string[], now: number): Promise<string[]> {
    if (channels.length === 0) return [];
    const rows: Array<Pick<Row, 'channel'>> = await this.knex.unionAll(
      channels.map(channel =>
        this.knex
          .select('channel')
          .from(this.#due(channel, now).select('channel').limit(1).as('first')),
      ),
    );
    return rows.map(row => row.channel);
  }

  /** Oldest first, and those that have not been postponed before those that have. No one else gets them before `until`. */
  async claim<T>(
    channel: string,
    { limit, now, until }: { limit: number; now: number; until: number },
  ): Promise<Array<Message<T>>> {
    const chosen = this.#due(channel, now).select('id').limit(limit);
    if (isPostgres(this.knex)) chosen.forUpdate().skipLocked();
    const rows = await this.knex
      // As a subquery, PostgreSQL may run it more than once and pass the limit.
      .withMaterialized('chosen', chosen)
      .from<Row>('outbox')
      .whereIn('id', this.knex.select('id').from('chosen'))
      .update({ due_at: until })
      .returning(['id', 'attempts', 'payload']);
    return rows
      .map(row => ({
        id: Number(row.id),
        attempts: row.attempts,
        payload: fromJson<T>(row.payload),
      }))
      .sort((a, b) => a.id - b.id);
  }

  async remove(ids: number[]): Promise<void> {
    if (ids.length > 0) await this.#rows().whereIn('id', ids).delete();
  }

  async extend(
    ids: number[],
    claimedUntil: number,
    until: number,
  ): Promise<void> {
    await this.#claimed(ids, claimedUntil).update({ due_at: until });
  }

  /** Ends a claim, unless it has run out and another has been made. */
  async release(ids: number[], claimedUntil: number): Promise<void> {
    if (ids.length > 0)
      await this.#claimed(ids, claimedUntil).update({ due_at: 0 });
  }

  async postpone(
    ids: number[],
    claimedUntil: number,
    dueAt: number,
  ): Promise<void> {
    if (ids.length > 0)
      await this.#claimed(ids, claimedUntil).update({
        due_at: dueAt,
        attempts: this.knex.raw('attempts + 1'),
      });
  }

  /** Ends every claim and wait. */
  async releaseAll(): Promise<void> {
    await this.#rows().where('due_at', '>', 0).update({ due_at: 0 });
  }

  async backlogs(): Promise<Backlog[]> {
    const rows = await this.knex('outbox')
      .select('channel')
      .count({ length: '*' })
      .min({ oldest: 'created_at' })
      .groupBy<
        Array<{ channel: string; length: BigInteger; oldest: BigInteger }>
      >('channel');
    return rows.map(({ channel, length, oldest }) => ({
      channel,
      length: Number(length),
      oldestAt: Number(oldest),
    }));
  }

  /** Keeps at most the newest `count`, and none from before `since`. Gives the number removed. */
  async trim(
    channel: string,
    { count, since }: { count: number; since: number },
  ): Promise<number> {
    const firstTooMany = this.#rows()
      .select('id')
      .where({ channel })
      .orderBy('id', 'desc')
      .offset(count)
      .limit(1);
    return this.#rows()
      .where({ channel })
      .where(query =>
        query.where('created_at', '<', since).orWhere('id', '<=', firstTooMany),
      )
      .delete();
  }

  #due(channel: string, now: number) {
    return this.#rows()
      .where({ channel })
      .where('due_at', '<=', now)
      .orderBy(['due_at', 'id']);
  }

  #claimed(ids: number[], until: number) {
    return this.#rows().whereIn('id', ids).where({ due_at: until });
  }

  #rows() {
    return this.knex<Row>('outbox');
  }
}
