import type * as api from '@throughline/backstage-plugin-common';
import type { Knex } from 'knex';
import type { StageKey } from '../model/stages';
import type { BigInteger } from './columns';
import { prepared } from './prepared';

export interface StageEvent
  extends StageKey, Pick<api.StageEvent, 'kind' | 'message'> {
  id: number;
  time: number;
}

type Row = Omit<StageEvent, 'id' | 'time'> & Record<'id' | 'time', BigInteger>;

const newest = prepared<
  { where: Partial<Row>; limit: number; beforeId?: number },
  Row
>((knex, { where, limit, beforeId }) => {
  const query = knex('stage_events')
    .where(where)
    .orderBy('id', 'desc')
    .limit(limit);
  return beforeId === undefined ? query : query.where('id', '<', beforeId);
});

/** What happens to a stage between rollouts. */
export class EventTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  async add(
    { app, stage }: StageKey,
    event: Pick<StageEvent, 'time' | 'kind' | 'message'>,
  ): Promise<void> {
    await this.#rows().insert({ app, stage, ...event });
    this.changed();
  }

  /** Newest first. */
  async list(
    { app, stage }: { app: string; stage?: string },
    limit: number,
    beforeId?: number,
  ): Promise<StageEvent[]> {
    const where = { app, ...(stage && { stage }) };
    const { rows } = await newest(this.knex, { where, limit, beforeId });
    return rows.map(row => ({
      ...row,
      id: Number(row.id),
      time: Number(row.time),
    }));
  }

  /** Keeps at most the newest `count`, and none from before `since`. */
  async trim(
    { app, stage }: StageKey,
    { count, since }: { count: number; since: number },
  ): Promise<void> {
    const kept = this.#rows()
      .select('id')
      .where({ app, stage })
      .where('time', '>=', since)
      .orderBy('id', 'desc')
      .limit(count);
    await this.#rows().where({ app, stage }).whereNotIn('id', kept).delete();
  }

  /** One stage's, or all. */
  async remove({ app, stage }: { app: string; stage?: string }): Promise<void> {
    await this.#rows()
      .where({ app, ...(stage && { stage }) })
      .delete();
    this.changed();
  }

  #rows() {
    return this.knex<Row>('stage_events');
  }
}
