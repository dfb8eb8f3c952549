// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('release_verdicts', table => {
    table.comment('Each rejection of a release, and each undoing of one');
    table.bigIncrements('id');
    table.string('app').notNullable();
    table.integer('release').notNullable();
    table
      .foreign(['app', 'release'])
      .references(['app', 'id'])
      .inTable('releases')
      .onDelete('CASCADE');
    table.string('kind').notNullable();
    table.string('given_by', 512).notNullable();
    table.bigInteger('time').notNullable();
    table.text('reason');
    table.index(['app', 'release']);
  });
  await knex.raw(
    `insert into release_verdicts (app, ??, kind, given_by, time, reason)
     select app, ??, kind, marked_by, time, reason from release_marks where kind = 'rejected' order by time`,
    ['release', 'release'],
  );
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('release_verdicts');
};
