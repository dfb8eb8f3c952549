import type { Knex } from 'knex';
import { randomBytes } from 'node:crypto';
import type { NamespaceClaim } from '../model/namespaces';
import type { Place } from '../model/places';
import type { BigInteger } from './columns';
import { isPostgres } from './engine';
import { prepared } from './prepared';

interface Row {
  namespace: string;
  cluster: string;
  app: string;
  holder: string | null;
  id: string;
  uid: string | null;
  since: BigInteger;
  in_use: boolean;
}

const matching = prepared<Partial<Row>, Row>((knex, where) =>
  knex('namespace_claims').where(where).orderBy('app'),
);
const put = prepared<Row>((knex, row) =>
  knex('namespace_claims')
    .insert(row)
    .onConflict(['namespace', 'cluster', 'app'])
    .merge(),
);

/** Which apps may use which namespaces. */
export class NamespaceClaimTable {
  constructor(private readonly knex: Knex) {}

  async find({
    cluster,
    namespace,
    app,
  }: Place & { app: string }): Promise<NamespaceClaim | undefined> {
    const { rows } = await matching(this.knex, { namespace, cluster, app });
    return rows.map(toClaim).at(0);
  }

  /** In every cluster, since one cluster may have several names. */
  async on(namespace: string): Promise<NamespaceClaim[]> {
    return (await matching(this.knex, { namespace })).rows.map(toClaim);
  }

  /** Until the transaction ends, nobody else can lock that name. SQLite runs one transaction at a time anyway. */
  async lock(namespace: string): Promise<void> {
    if (isPostgres(this.knex))
      await this.knex.raw('select pg_advisory_xact_lock(hashtext(?))', [
        `namespace ${namespace}`,
      ]);
  }

  /** Replaces any earlier claim under that app's name. The namespace must be locked. */
  async put({
    cluster,
    namespace,
    app,
    uid,
    since,
  }: Omit<NamespaceClaim, 'id' | 'state'>): Promise<void> {
    await put(this.knex, {
      namespace,
      cluster,
      app,
      holder: app,
      id: randomBytes(4).toString('hex'),
      uid: uid ?? null,
      since,
      in_use: true,
    });
  }

  /** Ends the app's use of all its namespaces but these. */
  async leave(app: string, except: Place[]): Promise<void> {
    for (const { cluster, namespace } of await this.#rows().where({
      holder: app,
    })) {
      const isKept = except.some(
        place => place.cluster === cluster && place.namespace === namespace,
      );
      if (!isKept)
        await this.#rows()
          .where({ namespace, cluster, app })
          .update({ in_use: false });
    }
  }

  #rows() {
    return this.knex<Row>('namespace_claims');
  }
}

function toClaim(row: Row): NamespaceClaim {
  const state = row.in_use ? 'held' : 'left';
  return {
    cluster: row.cluster,
    namespace: row.namespace,
    app: row.app,
    id: row.id,
    uid: row.uid ?? undefined,
    since: Number(row.since),
    state: row.holder === null ? 'orphaned' : state,
  };
}
