// Keeps a database that this version wrote, and its replies, for later versions to be tested against.
// usage: keepDatabase.js FILE [LABEL]
require('@backstage/cli/config/nodeTransform.cjs');
const createKnex = require('knex');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { gzipSync } = require('node:zlib');
const { version } = require('../package.json');
const { readHistory } = require('../src/database/__testUtils__/readHistory');
const { Store } = require('../src/database/Store');

const CHECKOUT = join(__dirname, '../../..');
const KEPT = join(__dirname, '../src/database/__fixtures__');

const open = filename =>
  createKnex({
    client: 'better-sqlite3',
    connection: { filename },
    useNullAsDefault: true,
  });

/** Sources are named by their paths, which differ from one machine to the next. */
async function forgetPath(knex, path, standIn) {
  for (const table of await knex('sqlite_master')
    .where({ type: 'table' })
    .whereNot('name', 'like', 'sqlite%')
    .pluck('name'))
    for (const column of Object.keys(await knex(table).columnInfo()))
      await knex(table)
        .whereRaw('instr(??, ?)', [column, path])
        .update({
          [column]: knex.raw('replace(??, ?, ?)', [column, path, standIn]),
        });
}

async function keep(file, label) {
  const name = label ? `${version}-${label}` : version;
  if (!file || !fs.existsSync(file))
    throw new Error('Give the path of a throughline.sqlite.');
  const dir = fs.mkdtempSync(join(tmpdir(), 'throughline-keep-'));
  const copy = join(dir, 'copy.sqlite');
  const original = open(file);
  await original.raw('VACUUM INTO ?', [copy]).finally(() => original.destroy());

  const knex = open(copy);
  try {
    // Backstage keeps its signing keys' public halves here too.
    for (const table of await knex('sqlite_master')
      .where({ type: 'table' })
      .where('name', 'like', 'backstage%')
      .pluck('name'))
      await knex.schema.dropTable(table);
    await forgetPath(knex, resolve(file, '../..'), '/data');
    await forgetPath(knex, CHECKOUT, '/throughline');
    await knex.raw('VACUUM');
    const replies = await readHistory(
      new Store(knex, 0),
      await knex('apps').pluck('name'),
    );
    fs.mkdirSync(KEPT, { recursive: true });
    for (const [suffix, content] of [
      ['sqlite', fs.readFileSync(copy)],
      ['replies.json', JSON.stringify(replies)],
    ])
      fs.writeFileSync(
        join(KEPT, `${name}.${suffix}.gz`),
        gzipSync(content, { level: 9 }),
        { flag: 'wx' },
      );
    console.log(`Kept ${name}, with ${Object.keys(replies).length} replies.`);
  } finally {
    await knex.destroy();
    fs.rmSync(dir, { recursive: true });
  }
}

keep(...process.argv.slice(2)).catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
