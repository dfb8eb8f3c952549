import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import type { Knex } from 'knex';
import { connect } from '../connect';

/** PostgreSQL is the one that `*.cluster.test.ts` files share. */
export const ENGINES = ['SQLITE_3', 'POSTGRES_18'] as const;

export const databases = TestDatabases.create({
  ids: [...ENGINES],
  disableDocker: true,
});

export async function openStore(knex: Knex, { leaseMs = 20_000 } = {}) {
  return (await connect(mockServices.database({ knex }), leaseMs)).store;
}
