import type { Knex } from 'knex';
import { isWildcard, wildcardsOver } from '../model/hosts/overlap';
import type { HostClaim } from '../model/hosts/types';
import { fromJson } from './columns';
import { isPostgres } from './engine';
import { prepared } from './prepared';

interface Row extends Omit<HostClaim, 'paths'> {
  paths: string;
}

type Whose = Pick<HostClaim, 'app'> &
  Partial<Pick<HostClaim, 'stage' | 'state'>>;

/** PostgreSQL has room for a few thousand locks in all. */
const MAX_LOCKS = 16;
/** Within both engines' limits on the size of a statement. */
const BATCH = 100;

const heldBy = prepared<Whose, Row>((knex, whose) =>
  knex('host_claims').where(whose),
);
const onHosts = prepared<{ hosts: string[]; patterns: string[] }, Row>(
  (knex, { hosts, patterns }) =>
    patterns.reduce(
      (query, pattern) => query.orWhere('host', 'like', pattern),
      knex('host_claims').whereIn('host', hosts),
    ),
);
const insert = prepared<Row[]>((knex, rows) =>
  knex('host_claims').insert(rows),
);
const remove = prepared<Whose>((knex, whose) =>
  knex('host_claims').where(whose).delete(),
);

/** Which stages have which hosts. Lock an app before changing its claims. */
export class HostClaimTable {
  constructor(private readonly knex: Knex) {}

  async of(whose: Whose): Promise<HostClaim[]> {
    return (await heldBy(this.knex, whose)).rows.map(toClaim);
  }

  /**
   * The claims that overlap these hosts. Until the transaction ends, nobody else can get that far with a
   * host that overlaps them. Call it once in a transaction, so that locks are taken in one order.
   */
  async lockOverlapping(hosts: string[]): Promise<HostClaim[]> {
    const distinct = [...new Set(hosts)].sort();
    // SQLite has one connection, so its transactions take turns.
    if (isPostgres(this.knex)) await this.#lock(distinct);
    const names = [
      ...new Set(distinct.flatMap(host => [host, ...wildcardsOver(host)])),
    ];
    const rows = new Map<string, Row>();
    for (const batch of batchesOf(names)) {
      const patterns = batch
        .filter(host => isWildcard(host) && distinct.includes(host))
        .map(host => `%${host.slice(1)}`);
      const found = await onHosts(this.knex, { hosts: batch, patterns });
      for (const row of found.rows)
        rows.set([row.app, row.stage, row.state, row.host].join(' '), row);
    }
    return [...rows.values()].map(toClaim);
  }

  async replace(whose: Whose, claims: HostClaim[]): Promise<void> {
    await this.remove(whose);
    for (const batch of batchesOf(claims))
      await insert(
        this.knex,
        batch.map(({ app, stage, state, host, cluster, paths, fiaas }) => ({
          app,
          stage,
          state,
          host,
          cluster,
          paths: JSON.stringify(paths),
          fiaas,
        })),
      );
  }

  async remove({ app, stage, state }: Whose): Promise<void> {
    await remove(this.knex, {
      app,
      ...(stage && { stage }),
      ...(state && { state }),
    });
  }

  /** A few plain hosts wait only for the same hosts. A wildcard, or a long list, waits for all. */
  async #lock(hosts: string[]): Promise<void> {
    const all = hosts.length > MAX_LOCKS || hosts.some(isWildcard);
    await this.knex.raw(
      `select pg_advisory_xact_lock${all ? '' : '_shared'}(hashtext('host_claims'))`,
    );
    for (const host of all ? [] : hosts)
      await this.knex.raw(
        "select pg_advisory_xact_lock(hashtext('host_claims'), hashtext(?))",
        [host],
      );
  }
}

function batchesOf<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, n) =>
    items.slice(n * BATCH, (n + 1) * BATCH),
  );
}

function toClaim(row: Row): HostClaim {
  // SQLite gives a number.
  return { ...row, paths: fromJson(row.paths), fiaas: Boolean(row.fiaas) };
}
