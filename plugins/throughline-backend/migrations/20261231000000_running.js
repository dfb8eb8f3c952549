// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('running', table => {
    table.comment('What each stage was last seen to run');
    table.string('app').notNullable();
    table.string('stage').notNullable();
    table.string('state').notNullable().index();
    table.text('reason').notNullable();
    table.integer('release').comment('Null if mixed, or none');
    table.bigInteger('since').notNullable();
    table.bigInteger('seen_at').notNullable();
    table.boolean('stale').notNullable();
    table.boolean('has_workloads').notNullable();
    table.boolean('has_left_behind').notNullable();
    table.bigInteger('notify_at').index();
    table.text('details').notNullable();
    table.integer('revision').notNullable();
    table.primary(['app', 'stage']);
    table
      .foreign(['app', 'stage'])
      .references(['app', 'name'])
      .inTable('stages')
      .onDelete('CASCADE');
  });
  await knex.schema.alterTable('apps', table => {
    table
      .bigInteger('notify_at')
      .index()
      .comment(
        'When its owner is due to hear that its source is broken. 0 once told, and null while it is sound',
      );
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('running');
  await knex.schema.alterTable('apps', table => table.dropIndex('notify_at'));
  // Knex would copy SQLite's table, and the rows that refer to it would go with the old one.
  await knex.raw('alter table apps drop column notify_at');
};
