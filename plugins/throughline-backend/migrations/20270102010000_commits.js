// @ts-check

/** @param {import('knex').Knex.CreateTableBuilder} table */
function belongToRelease(table) {
  table.string('app').notNullable();
  table.integer('release').notNullable();
  table
    .foreign(['app', 'release'])
    .references(['app', 'id'])
    .inTable('releases')
    .onDelete('CASCADE');
}

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.alterTable('releases', table => {
    table.text('source_repo');
  });
  await knex.schema.alterTable('release_marks', table => {
    table.text('aliases');
  });
  await knex.schema.createTable('commit_ranges', table => {
    table.comment('The commits between two commits, as a Git host listed them');
    belongToRelease(table);
    table.text('repo').notNullable();
    table.string('base').notNullable();
    table.string('head').notNullable();
    table.boolean('partial').notNullable();
    table.integer('size').notNullable();
    table.text('content').notNullable();
    table.primary(['app', 'repo', 'base', 'head']);
    table.index(['app', 'release']);
    table.index(['repo']);
  });
  await knex.schema.createTable('release_commits', table => {
    table.comment('The commits that a release has and the one before lacks');
    belongToRelease(table);
    table.text('repo').notNullable();
    table.string('sha').notNullable();
    table.integer('pull_request');
    table.bigInteger('authored_at');
    table.primary(['app', 'release', 'repo', 'sha']);
    table.index(['sha']);
    table.index(['pull_request']);
  });
  await knex.schema.createTable('commit_reads', table => {
    table.comment('The releases whose commits are still to be read');
    belongToRelease(table);
    table.string('stage').notNullable();
    table.bigInteger('due_at').notNullable();
    table.integer('attempts').notNullable();
    table.primary(['app', 'release', 'stage']);
    table.index(['due_at']);
  });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  for (const table of ['commit_reads', 'release_commits', 'commit_ranges'])
    await knex.schema.dropTable(table);
  // Knex would rebuild a table on SQLite, which takes the rows that refer to it along.
  await knex.raw('alter table release_marks drop column aliases');
  await knex.raw('alter table releases drop column source_repo');
};
