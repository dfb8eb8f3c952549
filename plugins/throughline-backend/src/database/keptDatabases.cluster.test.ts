import { mockServices } from '@backstage/backend-test-utils';
import createKnex, { type Knex } from 'knex';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { databases, openStore } from './__testUtils__/engines';
import { readHistory } from './__testUtils__/readHistory';
import { connect } from './connect';
import type { Store } from './Store';

const KEPT = join(__dirname, '__fixtures__');
const VERSIONS = globSync(join(KEPT, '*.sqlite.gz')).map(path =>
  basename(path, '.sqlite.gz'),
);
const unzip = (name: string) =>
  gunzipSync(readFileSync(join(KEPT, `${name}.gz`)));
/** What an earlier process held is given up when SQLite is opened. */
const RESET_AT_START =
  /\.(lease|claim)_|^stages\.revision$|^(outbox|commit_reads)\.due_at$/;
/** The replies show that these are whole. formatMigration.test.ts holds what they do not show. */
const REWRITTEN = /^rollouts\.(target|steps|plan)$|^stages\.memory$/;
/** By their earlier names. */
const RENAMED: Record<string, string> = {
  git_claims: 'value_claims',
  'git_claims.file': 'place',
};
const opened: Knex[] = [];
afterAll(() => Promise.all(opened.map(knex => knex.destroy())));

function openKept(version: string) {
  const filename = join(
    process.env.THROUGHLINE_TEST_DIR!,
    `kept-${opened.length}.sqlite`,
  );
  writeFileSync(filename, unzip(`${version}.sqlite`));
  const knex = createKnex({
    client: 'better-sqlite3',
    connection: { filename },
    useNullAsDefault: true,
  });
  opened.push(knex);
  return knex;
}

/** In the order of their creation, so a row's parents come before it. */
const tablesOf = (kept: Knex): Promise<string[]> =>
  kept('sqlite_master')
    .where({ type: 'table' })
    .whereNot('name', 'like', 'sqlite%')
    .whereNot('name', 'like', 'knex%')
    .pluck('name');

/** The same rows, in the schema that the version's own migrations give. */
async function onPostgres(version: string) {
  const [kept, knex] = [openKept(version), await databases.init('POSTGRES_18')];
  for (const name of await kept('knex_migrations').orderBy('id').pluck('name'))
    await knex.migrate.up({
      name,
      directory: join(__dirname, '../../migrations'),
    });
  for (const table of await tablesOf(kept))
    await knex.batchInsert(table, await kept(table), 100);
  return knex;
}

/** The engines give numbers and booleans in different types. */
const rowsOf = async (knex: Knex, table: string, columns: string[]) =>
  (await knex(table).select(columns))
    .map(row =>
      JSON.stringify(
        Object.values(row).map(value =>
          value === null
            ? null
            : String(typeof value === 'boolean' ? Number(value) : value),
        ),
      ),
    )
    .sort();

/** Each app that a repo has deployed holds its namespace. One that is there on the cluster's word does not. */
async function expectNamespacesKept(store: Store, kept: Knex) {
  for (const { app, name: stage } of await kept('stages')) {
    const last = await store.rollouts.newest({
      app,
      stage,
      state: 'Succeeded',
    });
    if (!last) continue;
    const { target } = await store.rollouts.get(app, last.id);
    const { snapshot } = await store.releases.get(app, last.release);
    const claim = await store.namespaceClaims.find({ ...target, app });
    const isTheClusters =
      !target.traits.promotable || snapshot.application?.stage === stage;
    expect([app, stage, claim?.state]).toEqual([
      app,
      stage,
      isTheClusters ? undefined : 'held',
    ]);
  }
}

it('has kept rows of every table', async () => {
  const current = openKept(VERSIONS[0]);
  await openStore(current);
  const lacking = new Set(await tablesOf(current));
  for (const kept of VERSIONS.map(openKept)) {
    // Rows that a migration derives from kept ones count too.
    await openStore(kept);
    for (const table of await tablesOf(kept))
      if (await kept(table).first()) lacking.delete(table);
  }
  // Only replicas on PostgreSQL write duties.
  expect([...lacking]).toEqual(['duties']);
});

describe.each(VERSIONS)('the kept database %s', version => {
  it.each([
    ['SQLite', openKept],
    ['PostgreSQL', onPostgres],
  ])('opens whole on %s', async (_, open) => {
    const knex = await open(version);
    const store = await openStore(knex);
    const kept = openKept(version);

    expect(
      await readHistory(store, await kept('apps').pluck('name')),
    ).toMatchObject(JSON.parse(unzip(`${version}.replies.json`).toString()));
    // Replies do not show what waits or is held. A migration that moves such a column says here where it went.
    for (const table of await tablesOf(kept)) {
      const columns = Object.keys(await kept(table).columnInfo()).filter(
        name =>
          ![RESET_AT_START, REWRITTEN].some(left =>
            left.test(`${table}.${name}`),
          ),
      );
      const rows = await rowsOf(kept, table, columns);
      const today = columns.map(name => RENAMED[`${table}.${name}`] ?? name);
      expect(await rowsOf(knex, RENAMED[table] ?? table, today)).toEqual(rows);
    }
    await expectNamespacesKept(store, kept);
  });
});

it.each([
  ['SQLite', openKept],
  ['PostgreSQL', onPostgres],
])('opens the kept inputs and generated values on %s', async (_, open) => {
  const knex = await open('0.2.0-manifests');
  const { store } = await connect(mockServices.database({ knex }), 0, {
    encryptionKeys: ['a key that only the tests ever use'],
    retiredDataKeys: [],
  });
  const { snapshot } = await store.releases.get('chart', 1);
  const [{ inputs }] = snapshot.definition.manifests!;
  const id = inputs!.files['values.yaml'];
  const content = (await store.inputs.get('chart', [id])).get(id)!;
  expect(content.toString()).toBe('colour: red\n');
  // Otherwise an upgrade would cut a release of every app with Manifests.
  expect(store.sealer.fingerprint('chart', content)).toBe(id);
  const { charts } = await store.generated.get({ app: 'chart', stage: 'dev' });
  expect(Object.keys(charts)).toEqual(['local/tc699aa-chart-dev/chart']);
});

it('refuses a database that a newer version has migrated, and says what to do', async () => {
  const knex = openKept(VERSIONS[0]);
  await knex('knex_migrations').insert({
    name: '29990101000000_later.js',
    batch: 9,
  });
  await expect(openStore(knex)).rejects.toThrow(
    'A newer Throughline has migrated this database (29990101000000_later.js). Run that version',
  );
});
