import type { Knex } from 'knex';
import type { StageKey } from '../model/stages';
import type { BigInteger } from './columns';
import { prepared } from './prepared';

export interface Pause {
  source: 'request' | 'annotation';
  /** A caller, or the annotated object. */
  by: string;
  reason?: string;
  since: number;
  /** The rollout that the annotated object named at the time. */
  rolloutStamp?: string;
}

interface Row extends StageKey {
  source: Pause['source'];
  paused_by: string;
  reason: string | null;
  since: BigInteger;
  rollout_stamp: string | null;
}

const ofStage = prepared<StageKey, Row>((knex, key) =>
  knex('pauses').where(key).orderBy('source', 'desc'),
);

/** A stage has at most one pause from each source. */
export class PauseTable {
  constructor(private readonly knex: Knex) {}

  async of({ app, stage }: StageKey): Promise<Pause[]> {
    const { rows } = await ofStage(this.knex, { app, stage });
    return rows.map(row => ({
      source: row.source,
      by: row.paused_by,
      reason: row.reason ?? undefined,
      since: Number(row.since),
      rolloutStamp: row.rollout_stamp ?? undefined,
    }));
  }

  /** False if the stage already has one from that source. */
  async add(
    { app, stage }: StageKey,
    { source, by, reason, since, rolloutStamp }: Pause,
  ): Promise<boolean> {
    const added = await this.#rows()
      .insert({
        app,
        stage,
        source,
        paused_by: by,
        reason: reason ?? null,
        since,
        rollout_stamp: rolloutStamp ?? null,
      })
      .onConflict(['app', 'stage', 'source'])
      .ignore()
      .returning('source');
    return added.length > 0;
  }

  /** One source's, or all. False if there was none. */
  async remove(
    { app, stage }: StageKey,
    source?: Pause['source'],
  ): Promise<boolean> {
    return (
      (await this.#rows()
        .where({ app, stage, ...(source && { source }) })
        .delete()) > 0
    );
  }

  #rows() {
    return this.knex<Row>('pauses');
  }
}
