// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  // It refers to no app or rollout: a status must still be ended after those have been deleted.
  await knex.schema.createTable('host_reports', table => {
    table.comment('What a Git host should show, and what it has been told');
    table.string('id').primary();
    table.string('app').notNullable();
    table.string('stage').notNullable();
    table.integer('release').notNullable();
    table.string('phase').notNullable();
    table.text('wanted').notNullable();
    table.text('written');
    table.text('line_entry');
    table.integer('revision').notNullable();
    table.integer('sent_revision').notNullable();
    table.integer('failures').notNullable();
    table.integer('refusals').notNullable();
    table.bigInteger('changed_at').notNullable();
    table.bigInteger('due_at').notNullable();
    table.bigInteger('held_until').notNullable();
    table.index(['app', 'stage', 'phase']);
    table.index(['phase', 'changed_at']);
  });
  await knex.schema.createTable('host_quotas', table => {
    table.comment('How fast all replicas together have written to a Git host');
    table.string('quota').primary();
    table.bigInteger('paid_until').notNullable();
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('host_quotas');
  await knex.schema.dropTable('host_reports');
};
