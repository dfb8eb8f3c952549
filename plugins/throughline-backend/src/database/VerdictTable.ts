import type { Knex } from 'knex';
import type { ReleaseVerdict } from '../model/promotion';
import type { BigInteger } from './columns';

interface Row {
  id: BigInteger;
  app: string;
  release: number;
  kind: ReleaseVerdict['kind'];
  given_by: string;
  time: BigInteger;
  reason: string | null;
}

/** The history of rejections. Whether a release is rejected now is among its marks. */
export class VerdictTable {
  constructor(private readonly knex: Knex) {}

  async add(
    app: string,
    { release, kind, by, time, reason }: ReleaseVerdict,
  ): Promise<void> {
    await this.#rows().insert({
      app,
      release,
      kind,
      given_by: by,
      time,
      reason: reason ?? null,
    });
  }

  /** Newest first: of one release, or from `since` until before `until`. */
  async list(
    app: string,
    which: { release?: number; since?: number; until?: number },
    limit: number,
  ): Promise<ReleaseVerdict[]> {
    const { release, since, until } = which;
    const query = this.#rows()
      .where({ app })
      .orderBy('id', 'desc')
      .limit(limit);
    if (release !== undefined) query.where({ release });
    if (since !== undefined) query.where('time', '>=', since);
    if (until !== undefined) query.where('time', '<', until);
    return (await query).map(row => ({
      release: row.release,
      kind: row.kind,
      by: row.given_by,
      time: Number(row.time),
      reason: row.reason ?? undefined,
    }));
  }

  #rows() {
    return this.knex<Row>('release_verdicts');
  }
}
