import type { Knex } from 'knex';
import type { PendingPromotion } from '../model/promotion';
import type { StageKey } from '../model/stages';
import { fromJson, type BigInteger } from './columns';
import { prepared } from './prepared';

interface Row {
  app: string;
  stage: string;
  release: number;
  due_at: BigInteger | null;
  request: string;
}

const matching = prepared<Partial<Row>, Row>((knex, where) =>
  knex('pending_promotions').where(where).orderBy('release', 'desc'),
);

/** The releases that wait for a stage's policy. Change it only with the app locked. */
export class LineTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  /** Of one stage or all, newest release first. */
  async of({
    app,
    stage,
  }: {
    app: string;
    stage?: string;
  }): Promise<Array<PendingPromotion & { stage: string }>> {
    const { rows } = await matching(this.knex, {
      app,
      ...(stage && { stage }),
    });
    return rows.map(row => ({
      ...fromJson<PendingPromotion>(row.request),
      stage: row.stage,
    }));
  }

  async put(
    { app, stage }: StageKey,
    pending: PendingPromotion,
    dueAt: number | undefined,
  ): Promise<void> {
    await this.#rows()
      .insert({
        app,
        stage,
        release: pending.release,
        due_at: dueAt ?? null,
        request: JSON.stringify(pending),
      })
      .onConflict(['app', 'stage', 'release'])
      .merge();
    this.changed();
  }

  async remove(
    { app, stage }: { app: string; stage?: string },
    release?: number,
  ): Promise<void> {
    await this.#rows()
      .where({ app, ...(stage && { stage }), ...(release && { release }) })
      .delete();
    this.changed();
  }

  /** Has one app's lines, or all, looked at again soon. */
  async makeDue(app?: string): Promise<void> {
    await this.#rows()
      .where(app === undefined ? {} : { app })
      .update({ due_at: 0 });
  }

  due(now: number): Promise<StageKey[]> {
    return this.#rows().distinct('app', 'stage').where('due_at', '<=', now);
  }

  #rows() {
    return this.knex<Row>('pending_promotions');
  }
}
