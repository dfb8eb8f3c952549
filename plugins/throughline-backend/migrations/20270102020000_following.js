// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('following', table => {
    table.comment('What has been seen of the images and charts an app follows');
    table
      .string('app')
      .primary()
      .references('name')
      .inTable('apps')
      .onDelete('CASCADE');
    table.text('state').notNullable();
    table.integer('revision').notNullable();
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('following');
};
