// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('apps', table => {
    table
      .text('pipeline')
      .comment(
        'The pipeline that deploys the app, which its repo cannot change',
      );
    table
      .text('given_to')
      .comment(
        'The entity that may have the app without the consent of a cluster',
      );
  });
  await knex.schema.alterTable('release_marks', table => {
    table.text('removals').comment('What a person has let the release remove');
  });

  // What runs goes on as it is: in the pipeline of its newest release, and with the entity that it has.
  for (const { name, entity } of await knex('apps').select('name', 'entity')) {
    if (!(await knex('rollouts').select('id').where({ app: name }).first()))
      continue;
    const release = await knex('releases')
      .select('snapshot')
      .where({ app: name })
      .whereNot({ cause: 'discovery' })
      .orderBy('id', 'desc')
      .first();
    await knex('apps')
      .where({ name })
      .update({
        pipeline: release
          ? JSON.parse(release.snapshot).definition.context.pipeline
          : null,
        given_to: JSON.parse(entity).ref ?? null,
      });
  }
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  // On SQLite, knex would rebuild the tables, and the rows that refer to them would go.
  await knex.raw('alter table release_marks drop column removals');
  await knex.raw('alter table apps drop column given_to');
  await knex.raw('alter table apps drop column pipeline');
};
