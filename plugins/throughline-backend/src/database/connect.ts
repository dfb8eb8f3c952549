import {
  resolvePackagePath,
  type DatabaseService,
} from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';
import { LRUCache } from 'lru-cache';
import { unlockSealer, type SealingSettings } from './sealing/unlockSealer';
import { Store } from './Store';

export async function connect(
  database: DatabaseService,
  leaseMs: number,
  keys?: SealingSettings,
): Promise<{ store: Store; inMemory: boolean }> {
  const knex = await database.getClient();
  const sqlite = String(knex.client.config.client).includes('sqlite');
  let inMemory = false;
  if (sqlite) {
    const [{ journal_mode: mode }] = await knex.raw<[{ journal_mode: string }]>(
      'PRAGMA journal_mode = WAL',
    );
    // A commit must survive a power cut too: Jobs are created on the strength of it.
    await knex.raw('PRAGMA synchronous = FULL');
    await knex.raw('PRAGMA foreign_keys = ON');
    inMemory = mode === 'memory';
  }
  if (!database.migrations?.skip) await migrate(knex);
  if (knex.client.driverName === 'better-sqlite3') await reuseStatements(knex);
  const store = new Store(
    knex,
    leaseMs,
    keys && (await unlockSealer(knex, keys)),
  );
  // SQLite serves one process, so any lease or claim in it is a dead one's.
  if (sqlite) {
    await store.stages.releaseLeases();
    await store.outbox.releaseAll();
    await store.commitReads.releaseAll();
  }
  return { store, inMemory };
}

async function migrate(knex: Knex): Promise<void> {
  const directory = resolvePackagePath(
    '@throughline/backstage-plugin-backend',
    'migrations',
  );
  try {
    await knex.migrate.latest({ directory });
  } catch (error) {
    // Knex calls the folder corrupt, which would send an operator the wrong way.
    const [, unknown] =
      /the following files are missing: (.+)/.exec(String(error)) ?? [];
    if (!unknown) throw error;
    throw new Error(
      `A newer Throughline has migrated this database (${unknown}). Run that version, or restore the backup from before the upgrade.`,
    );
  }
}

/** Knex compiles each statement anew, which takes a quarter of the time that SQLite needs for a rollout. */
async function reuseStatements({ client }: Knex): Promise<void> {
  const connection: { prepare(sql: string): object } =
    await client.acquireConnection();
  const prepare = connection.prepare.bind(connection);
  const statements = new LRUCache<string, object>({
    max: 200,
    memoMethod: sql => prepare(sql),
  });
  connection.prepare = sql => statements.memo(sql);
  await client.releaseConnection(connection);
}
