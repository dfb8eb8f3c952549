import type { Knex } from 'knex';
import type { Mark } from '../model/promotion';
import { fromJson, type BigInteger } from './columns';
import { prepared } from './prepared';

interface Row {
  app: string;
  release: number;
  stage: string;
  kind: Mark['kind'];
  marked_by: string;
  time: BigInteger;
  reason: string | null;
  member_of: string | null;
  removals: string | null;
  aliases: string | null;
}

const ofApp = prepared<{ app: string; releases?: number[] }, Row>(
  (knex, { app, releases }) => {
    const query = knex('release_marks').where({ app }).orderBy('time');
    return releases ? query.whereIn('release', releases) : query;
  },
);
const remove = prepared<Partial<Row>>((knex, where) =>
  knex('release_marks').where(where).delete(),
);

/** Approvals, confirmed removals, rejections and rollbacks. Change it only with the app locked. */
export class MarkTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  /** Of some releases or all, oldest first. */
  async of(app: string, releases?: number[]): Promise<Mark[]> {
    const { rows } = await ofApp(this.knex, { app, releases });
    return rows.map(row => ({
      release: row.release,
      stage: row.stage,
      kind: row.kind,
      by: row.marked_by,
      time: Number(row.time),
      reason: row.reason ?? undefined,
      memberOf: row.member_of === null ? undefined : fromJson(row.member_of),
      removals: row.removals === null ? undefined : fromJson(row.removals),
      aliases: row.aliases === null ? undefined : fromJson(row.aliases),
    }));
  }

  /** Replaces what the same person has said before. */
  async put(
    app: string,
    {
      by,
      reason,
      memberOf,
      removals,
      aliases,
      release,
      stage,
      kind,
      time,
    }: Mark,
  ): Promise<void> {
    await this.#rows()
      .insert({
        app,
        release,
        stage,
        kind,
        time,
        marked_by: by,
        reason: reason ?? null,
        member_of: memberOf ? JSON.stringify(memberOf) : null,
        removals: removals ? JSON.stringify(removals) : null,
        aliases: aliases ? JSON.stringify(aliases) : null,
      })
      .onConflict(['app', 'release', 'stage', 'kind', 'marked_by'])
      .merge();
    this.changed();
  }

  async remove(
    app: string,
    which: Pick<Mark, 'stage'> & Partial<Pick<Mark, 'release' | 'kind'>>,
  ): Promise<void> {
    await remove(this.knex, { app, ...which });
    this.changed();
  }

  #rows() {
    return this.knex<Row>('release_marks');
  }
}
