// @ts-check
const { randomBytes } = require('node:crypto');

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('namespace_claims', table => {
    table.comment('Which apps may use which namespaces, and which did');
    table.string('namespace').notNullable();
    table.string('cluster').notNullable();
    table.string('app').notNullable();
    table
      .string('holder')
      .references('apps.name')
      .onDelete('SET NULL')
      .index()
      .comment('Null once the app is gone, even if another has its name');
    table.string('id').notNullable();
    table.string('uid').comment('Of the Namespace object, once it was seen');
    table.bigInteger('since').notNullable();
    table.boolean('in_use').notNullable();
    table.primary(['namespace', 'cluster', 'app']);
  });

  const since = Date.now();
  for (const stage of await knex('stages').select('app', 'name'))
    for (const { cluster, namespace } of await placesOf(knex, stage))
      await knex('namespace_claims')
        .insert({
          namespace,
          cluster,
          app: stage.app,
          holder: stage.app,
          id: randomBytes(4).toString('hex'),
          since,
          in_use: true,
        })
        .onConflict(['namespace', 'cluster', 'app'])
        .ignore();
};

/**
 * Where a stage last succeeded, and where it has been at work since.
 * A rollout that ended before it had written anything earns no claim.
 *
 * @param {import('knex').Knex} knex
 * @param {{ app: string, name: string }} stage
 * @returns {Promise<Array<{ cluster: string, namespace: string }>>}
 */
async function placesOf(knex, { app, name }) {
  const rollouts = await knex('rollouts')
    .select('state', 'release', 'target')
    .where({ app, stage: name })
    .where(query =>
      query
        .whereIn('state', ['Running', 'Succeeded'])
        .orWhere('steps', 'like', '%"writtenAt":%')
        // A task's Job has been seen.
        .orWhere('steps', 'like', '%"uid":%'),
    )
    .orderBy('sequence', 'desc');
  const places = [];
  for (const rollout of rollouts) {
    const target = JSON.parse(rollout.target);
    // What was discovered, or came as a FIAAS Application, is there on the cluster's word, which is no consent for a repo.
    if (target.driver === 'observe') continue;
    const { snapshot } = await knex('releases')
      .where({ app, id: rollout.release })
      .first('snapshot');
    if (JSON.parse(snapshot).application?.stage === name) continue;
    places.push(target);
    if (rollout.state === 'Succeeded') break;
  }
  return places;
}

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('namespace_claims');
};
