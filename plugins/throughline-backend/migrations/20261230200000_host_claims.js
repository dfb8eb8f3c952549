// @ts-check

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  await knex.schema.createTable('host_claims', table => {
    table.comment('Which stages have which Ingress hosts');
    table
      .string('app')
      .notNullable()
      .references('apps.name')
      .onDelete('CASCADE');
    table.string('stage').notNullable();
    table
      .string('state')
      .notNullable()
      .comment('reserved by the newest release, or served by a rollout');
    table.string('host').notNullable().index();
    table.string('cluster').notNullable();
    table.text('paths').notNullable();
    table.boolean('fiaas').notNullable();
    table.primary(['app', 'stage', 'state', 'host']);
  });

  await knex.schema.createTable('kept_choices', table => {
    table.comment(
      'The annotations, labels and tolerations that a stage had before some were closed to repos',
    );
    table.string('app').notNullable();
    table.string('stage').notNullable();
    table.text('choices').notNullable();
    table.primary(['app', 'stage']);
    table
      .foreign(['app', 'stage'])
      .references(['app', 'name'])
      .inTable('stages')
      .onDelete('CASCADE');
  });

  for (const { app, name } of await knex('stages').select('app', 'name'))
    await backfill(knex, { app, stage: name });
};

/** @param {import('knex').Knex} knex */
exports.down = async function down(knex) {
  await knex.schema.dropTable('kept_choices');
  await knex.schema.dropTable('host_claims');
};

/**
 * @typedef {{ labels?: Record<string, string>, annotations?: Record<string, string> }} Metadata
 * @typedef {{ key?: string, operator?: string, value?: string }} Toleration
 * @typedef {{ host?: string, http?: { paths: Array<{ path?: string }> } }} Rule
 * @typedef {{ metadata?: Metadata, spec?: { tolerations?: Toleration[] } }} Template
 * @typedef {{ kind: string, metadata: Metadata, spec?: { rules?: Rule[], template?: Template } }} Rendered
 * @typedef {{ cluster: string, paths: string[], fiaas: boolean }} Claim
 */

/**
 * A stage may be serving the hosts of its last success and of every rollout since. It may be rolled back
 * to any rollout, so it keeps the choices of all.
 *
 * @param {import('knex').Knex} knex
 * @param {{ app: string, stage: string }} key
 */
async function backfill(knex, key) {
  const rollouts = await knex('rollouts')
    .select('state', 'target', 'plan')
    .where(key)
    .whereNotNull('plan')
    .orderBy('sequence');
  /** @type {Map<string, Claim>} */
  const claims = new Map();
  const choices = new Set();
  for (const { state, target, plan } of rollouts) {
    /** @type {Array<{ objects: Rendered[] }>} */
    const workloads = JSON.parse(plan).workloads;
    if (state === 'Succeeded') claims.clear();
    for (const object of workloads.flatMap(({ objects }) => objects)) {
      for (const choice of choicesOf(object)) choices.add(choice);
      if (object.kind === 'Ingress')
        addClaims(claims, object, JSON.parse(target).cluster);
    }
  }

  for (const [host, claim] of claims)
    await knex('host_claims').insert({
      ...key,
      ...claim,
      state: 'served',
      host,
      paths: JSON.stringify(claim.paths),
    });
  if (rollouts.length > 0)
    await knex('kept_choices').insert({
      ...key,
      choices: JSON.stringify([...choices]),
    });
}

/**
 * @param {Map<string, Claim>} claims
 * @param {Rendered} ingress
 * @param {string} cluster
 */
function addClaims(claims, { metadata, spec }, cluster) {
  for (const { host, http } of spec?.rules ?? []) {
    if (!host) continue;
    const paths = (http?.paths ?? []).map(({ path = '/' }) =>
      path.length > 1 && path.endsWith('/') ? path.slice(0, -1) : path,
    );
    claims.set(host, {
      cluster,
      paths: [...new Set([...(claims.get(host)?.paths ?? []), ...paths])],
      fiaas: metadata.labels?.['fiaas/deployed_by'] !== undefined,
    });
  }
}

/** Throughline's own keys, some of which differ with each release. */
const GENERATED = /^(?:throughline\.dev|app\.kubernetes\.io|fiaas)\//;

/** @param {Rendered} object */
function choicesOf({ metadata, spec }) {
  const pairs = (
    /** @type {string} */ kind,
    /** @type {Record<string, string>} */ map = {},
  ) =>
    Object.entries(map)
      .filter(([name]) => !GENERATED.test(name))
      .map(([name, value]) => `${kind} ${name}=${value}`);
  return [
    ...[metadata, spec?.template?.metadata ?? {}].flatMap(
      ({ annotations, labels }) => [
        ...pairs('annotations', annotations),
        ...pairs('labels', labels),
      ],
    ),
    ...(spec?.template?.spec?.tolerations ?? []).map(
      ({ key = '*', operator, value = '' }) =>
        `tolerations ${key}=${operator === 'Exists' ? '*' : value}`,
    ),
  ];
}
