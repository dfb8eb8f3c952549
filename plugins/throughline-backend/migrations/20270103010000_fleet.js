// @ts-check

const COLUMNS = ['owner', 'has_entity', 'source_state', 'follows'];
const INDEXES = [
  'apps_by_owner',
  'apps_by_name',
  'rollouts_failed',
  'release_marks_rejected',
];

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('apps', table => {
    table.text('owner').comment('From entity, for listings');
    table.boolean('has_entity').notNullable().defaultTo(false);
    table
      .string('source_state')
      .notNullable()
      .defaultTo('sound')
      .comment('sound, broken, or awaited while only CI can cut a release');
    table.boolean('follows').notNullable().defaultTo(false);
  });
  for (const name of await knex('apps').pluck('name'))
    await knex('apps')
      .where({ name })
      .update(listingOf(await knex('apps').where({ name }).first()));

  // Pages go by the bytes of a name, whatever the database's locale.
  const name =
    knex.client.dialect === 'postgresql' ? 'name collate "C"' : 'name';
  const rest = 'life, has_entity, source_state, follows';
  await knex.raw(
    `create index apps_by_owner on apps (owner, ${name}, ${rest})`,
  );
  await knex.raw(`create index apps_by_name on apps (${name}, owner, ${rest})`);
  // Partial, so that a rollout which succeeds writes to neither.
  await knex.raw(
    `create index rollouts_failed on rollouts (app, stage, id) where state in ('Failed', 'Aborted')`,
  );
  await knex.raw(
    `create index release_marks_rejected on release_marks (app, release) where kind = 'rejected'`,
  );
};

/** @param {{ entity: string, source: string, life: string }} row */
function listingOf(row) {
  const entity = JSON.parse(row.entity);
  /** @type {{ problems: Array<{ severity: string }>, awaited?: object, subscriptions?: object[] }} */
  const source = JSON.parse(row.source);
  let state = 'sound';
  if (entity.source !== undefined) {
    if (source.problems.some(({ severity }) => severity === 'error'))
      state = 'broken';
    else if (source.awaited && row.life === 'active' && !entity.missing)
      state = 'awaited';
  }
  return {
    owner: entity.owner ?? null,
    has_entity: entity.ref !== undefined,
    source_state: state,
    follows: source.subscriptions !== undefined,
  };
}

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  for (const index of INDEXES) await knex.raw('drop index ??', [index]);
  // Knex would copy SQLite's table, and the rows that refer to it would go with the old one.
  for (const column of COLUMNS)
    await knex.raw('alter table apps drop column ??', [column]);
};
