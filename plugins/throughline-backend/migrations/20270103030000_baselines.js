// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('baselines', table => {
    table.comment(
      'How each stage was when a check last found nothing to do. Deleting rows only costs time',
    );
    table.string('app').notNullable();
    table.string('stage').notNullable();
    table.string('purpose').notNullable();
    table.text('baseline').notNullable();
    table.primary(['app', 'stage', 'purpose']);
    table
      .foreign(['app', 'stage'])
      .references(['app', 'name'])
      .inTable('stages')
      .onDelete('CASCADE');
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('baselines');
};
