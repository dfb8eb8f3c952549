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
      'The annotations, labels and tolerations that an app had before some were closed to repos',
    );
    table
      .string('app')
      .notNullable()
      .references('apps.name')
      .onDelete('CASCADE');
    table.string('stage').notNullable().comment('Empty for all stages');
    table.text('choices').notNullable();
    table.primary(['app', 'stage']);
  });

  for (const app of await knex('apps').pluck('name')) {
    /** @type {Map<string, Set<string>>} */
    const kept = new Map();
    /** @type {Keep} */
    const keep = (stage, choices) => {
      for (const choice of choices)
        kept.set(stage, (kept.get(stage) ?? new Set()).add(choice));
    };
    for (const stage of await knex('stages').where({ app }).pluck('name'))
      await backfill(knex, { app, stage }, keep);
    await keepStated(knex, app, keep);
    for (const [stage, choices] of kept)
      await knex('kept_choices').insert({
        app,
        stage,
        choices: JSON.stringify([...choices]),
      });
  }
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
 * @typedef {(stage: string, choices: string[]) => void} Keep
 */

/**
 * A stage may be serving the hosts of its last success and of every rollout since. It may be rolled back
 * to any rollout, so it keeps the choices of all.
 *
 * @param {import('knex').Knex} knex
 * @param {{ app: string, stage: string }} key
 * @param {Keep} keep
 */
async function backfill(knex, key, keep) {
  const rollouts = await knex('rollouts')
    .select('state', 'target', 'plan')
    .where(key)
    .whereNotNull('plan')
    .orderBy('sequence');
  /** @type {Map<string, Claim>} */
  const claims = new Map();
  for (const { state, target, plan } of rollouts) {
    /** @type {Array<{ objects: Rendered[] }>} */
    const workloads = JSON.parse(plan).workloads;
    if (state === 'Succeeded') claims.clear();
    for (const object of workloads.flatMap(({ objects }) => objects)) {
      keep(key.stage, choicesOf(object));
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
}

const RELEASES_AT_ONCE = 50;

/**
 * What the app's releases state, whether or not it has reached a stage, and before any hook changed it.
 *
 * @param {import('knex').Knex} knex
 * @param {string} app
 * @param {Keep} keep
 */
async function keepStated(knex, app, keep) {
  for (let after = 0; ;) {
    const releases = await knex('releases')
      .select('id', 'snapshot')
      .where({ app })
      .where('id', '>', after)
      .orderBy('id')
      .limit(RELEASES_AT_ONCE);
    if (releases.length === 0) return;
    for (const { id, snapshot } of releases) {
      after = id;
      const { definition, application } = JSON.parse(snapshot);
      for (const { spec } of definition?.workloads ?? []) {
        keep('', statedIn(spec));
        for (const [stage, override] of Object.entries(mapOf(spec?.stages)))
          keep(stage, statedIn(override));
      }
      if (application)
        keep(
          application.stage,
          statedIn({
            annotations: application.origin.additionalAnnotations,
            labels: application.origin.additionalLabels,
          }),
        );
    }
  }
}

/**
 * A spec is stored as it was written, so any part of it may be null.
 *
 * @param {unknown} value
 * @returns {Record<string, unknown>}
 */
function mapOf(value) {
  return typeof value === 'object' ? { ...value } : {};
}

/** @param {unknown} settings A spec, or what it says of one stage. */
function statedIn(settings) {
  const { annotations, labels, ingress, extensions, tolerations } =
    mapOf(settings);
  const { strongbox, secrets } = mapOf(extensions);
  const valuesOf = (/** @type {unknown} */ value) =>
    Object.values(mapOf(value));
  return [
    ...[
      ...valuesOf(annotations),
      ...[...valuesOf(ingress), ...valuesOf(secrets)].map(
        item => mapOf(item).annotations,
      ),
      { 'iam.amazonaws.com/role': mapOf(strongbox).iam_role },
    ].flatMap(map => pairs('annotations', map)),
    ...valuesOf(labels).flatMap(map => pairs('labels', map)),
    ...valuesOf(tolerations).map(tolerated),
  ];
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

/**
 * @param {string} kind
 * @param {unknown} map
 */
function pairs(kind, map) {
  return Object.entries(mapOf(map))
    .filter(([name, value]) => value !== undefined && !GENERATED.test(name))
    .map(([name, value]) => `${kind} ${name}=${value ?? ''}`);
}

/** @param {unknown} toleration */
function tolerated(toleration) {
  const { key, operator, value } = mapOf(toleration);
  return `tolerations ${key || '*'}=${operator === 'Exists' ? '*' : (value ?? '')}`;
}

/** @param {Rendered} object */
function choicesOf({ metadata, spec }) {
  return [
    ...[metadata, spec?.template?.metadata ?? {}].flatMap(
      ({ annotations, labels }) => [
        ...pairs('annotations', annotations),
        ...pairs('labels', labels),
      ],
    ),
    ...(spec?.template?.spec?.tolerations ?? []).map(tolerated),
  ];
}
