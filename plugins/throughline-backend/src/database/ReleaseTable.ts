import { NotFoundError } from '@backstage/errors';
import type { Knex } from 'knex';
import type { Release } from '../model/releases/types';
import { fromJson, type BigInteger } from './columns';
import { assertFormat, FORMAT, type Versioned } from './format';
import { prepared } from './prepared';

interface Row extends Versioned {
  app: string;
  id: number;
  created_at: BigInteger;
  cause: Release['cause'];
  created_by: string | null;
  snapshot: string;
  source_repo: string | null;
}

interface KeyRow {
  app: string;
  idempotency_key: string;
  release: number;
}

const byId = prepared<Pick<Row, 'app' | 'id'>, Row>((knex, key) =>
  knex('releases').where(key),
);
const newestOf = prepared<
  { app: string; below?: number; except?: Row['cause'] },
  Row
>((knex, { app, below, except }) => {
  const query = knex('releases').where({ app }).orderBy('id', 'desc').limit(1);
  if (below !== undefined) query.where('id', '<', below);
  return except === undefined ? query : query.whereNot({ cause: except });
});
const highestId = prepared<string, Pick<Row, 'id'>>((knex, app) =>
  knex('releases').select('id').where({ app }).orderBy('id', 'desc').limit(1),
);
const insert = prepared<Omit<Row, 'source_repo'>>((knex, row) =>
  knex('releases').insert(row),
);

export class ReleaseTable {
  constructor(
    private readonly knex: Knex,
    private readonly changed: () => void,
  ) {}

  async get(app: string, id: number): Promise<Release> {
    const [row] = (await byId(this.knex, { app, id })).rows;
    if (!row)
      throw new NotFoundError(
        `${app} has no release ${id}. "throughline status ${app}" shows the newest.`,
      );
    return toRelease(row);
  }

  async getMany(app: string, ids: number[]): Promise<Release[]> {
    return (await this.#rows().where({ app }).whereIn('id', ids)).map(
      toRelease,
    );
  }

  newest(app: string): Promise<Release | undefined> {
    return this.#newest({ app });
  }

  async oldest(app: string): Promise<Release | undefined> {
    const row = await this.#rows().where({ app }).orderBy('id').first();
    return row && toRelease(row);
  }

  /** Oldest first. */
  async all(app: string): Promise<Release[]> {
    return (await this.#rows().where({ app }).orderBy('id')).map(toRelease);
  }

  /** For those of the app's releases that have none yet. */
  async setSourceRepo(app: string, repo: string): Promise<void> {
    await this.#rows()
      .where({ app })
      .where(query => query.whereNull('source_repo').orWhere('source_repo', ''))
      .update({ source_repo: repo });
  }

  /** The nearest earlier one that retention has kept. */
  before(app: string, id: number): Promise<Release | undefined> {
    return this.#newest({ app, below: id });
  }

  /** The newest that Throughline can deploy: a discovered one only says what something else has. */
  newestDeployable(app: string, below?: number): Promise<Release | undefined> {
    return this.#newest({ app, below, except: 'discovery' });
  }

  /** The deployable ones from the source's branch, newest first. Each is read only when it is asked for. */
  async *mainline(app: string, below?: number): AsyncGenerator<Release> {
    for (
      let release = await this.newestDeployable(app, below);
      release;
      release = await this.newestDeployable(app, release.id)
    )
      if (!release.snapshot.offBranch) yield release;
  }

  async newestOnBranch(
    app: string,
    below?: number,
  ): Promise<Release | undefined> {
    for await (const release of this.mainline(app, below)) return release;
    return undefined;
  }

  /** Newest first. `only`: those whose snapshot may hold that lower-case text, and those with these ids. */
  async page(
    app: string,
    {
      limit,
      before,
      only,
    }: {
      limit: number;
      before?: number;
      only?: { holding: string; ids: number[] };
    },
  ): Promise<Release[]> {
    const query = this.#rows()
      .where({ app })
      .orderBy('id', 'desc')
      .limit(limit);
    if (before !== undefined) query.where('id', '<', before);
    if (only)
      query.where(either =>
        either
          .whereRaw('lower(snapshot) like ?', [`%${only.holding}%`])
          .orWhereIn('id', only.ids),
      );
    return (await query).map(toRelease);
  }

  async createdAt(app: string, id: number): Promise<number | undefined> {
    const row = await this.#rows()
      .select('created_at')
      .where({ app, id })
      .first();
    return row && Number(row.created_at);
  }

  /** The app must be locked. */
  async nextId(app: string): Promise<number> {
    const { rows } = await highestId(this.knex, app);
    return (rows.at(0)?.id ?? 0) + 1;
  }

  async insert({
    app,
    id,
    createdAt,
    cause,
    createdBy,
    snapshot,
  }: Release): Promise<void> {
    await insert(this.knex, {
      app,
      id,
      cause,
      created_at: createdAt,
      created_by: createdBy ?? null,
      snapshot: JSON.stringify(snapshot),
      format: FORMAT,
    });
    this.changed();
  }

  /** Newest first. */
  async history(
    app: string,
  ): Promise<Array<Pick<Release, 'id' | 'createdAt'>>> {
    const rows = await this.#rows()
      .select('id', 'created_at')
      .where({ app })
      .orderBy('id', 'desc');
    return rows.map(row => ({ id: row.id, createdAt: Number(row.created_at) }));
  }

  /** Some, or all. None may have a rollout. */
  async remove(app: string, ids?: number[]): Promise<void> {
    const query = this.#rows().where({ app });
    await (ids ? query.whereIn('id', ids) : query).delete();
  }

  async findByKey(app: string, key: string): Promise<Release | undefined> {
    const row = await this.knex<KeyRow>('release_keys')
      .where({ app, idempotency_key: key })
      .first();
    return row && this.get(app, row.release);
  }

  async addKey({ app, id }: Release, key: string): Promise<void> {
    await this.knex<KeyRow>('release_keys').insert({
      app,
      idempotency_key: key,
      release: id,
    });
  }

  async #newest(
    among: Parameters<typeof newestOf>[1],
  ): Promise<Release | undefined> {
    return (await newestOf(this.knex, among)).rows.map(toRelease).at(0);
  }

  #rows() {
    return this.knex<Row>('releases');
  }
}

function toRelease(row: Row): Release {
  assertFormat(row, `Release ${row.id} of ${row.app}`);
  return {
    app: row.app,
    id: row.id,
    cause: row.cause,
    createdAt: Number(row.created_at),
    createdBy: row.created_by ?? undefined,
    snapshot: fromJson(row.snapshot),
    sourceRepo: row.source_repo ?? undefined,
  };
}
