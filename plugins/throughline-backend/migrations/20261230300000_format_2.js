// @ts-check

// Format 2 of the stored JSON: targets have traits and destinations, steps have roles, and a stage has one list of clean-ups.

const { createHash } = require('node:crypto');

/** In the order in which a replica locks them, so that one which still runs cannot deadlock with this. */
const VERSIONED = ['stages', 'rollouts', 'releases'];
const BATCH = 200;
const TITLES = {
  'release-pull-request': 'Release pull request',
  commit: 'Commit',
  merge: 'Pull request',
  sync: 'Argo CD sync',
};

/** @param {import('knex').Knex} knex */
exports.up = async function up(knex) {
  for (const table of VERSIONED) {
    await knex.raw(
      'alter table ?? add column format integer not null default 2',
      [table],
    );
    // A replica of the version before that still runs can then store no row in its own format.
    if (knex.client.dialect === 'postgresql')
      await knex.raw('alter table ?? alter column format drop default', [
        table,
      ]);
  }
  await knex.schema.renameTable('git_claims', 'value_claims');
  await knex.raw('alter table value_claims rename column file to place');

  for (const stage of await knex('stages')) await upgradeStage(knex, stage);

  for (let last = ''; ;) {
    const rows = await knex('rollouts')
      .select('id', 'target', 'steps')
      .where('id', '>', last)
      .orderBy('id')
      .limit(BATCH);
    if (rows.length === 0) break;
    for (const { id, ...row } of rows) {
      const target = JSON.parse(row.target);
      await knex('rollouts')
        .where({ id })
        .update({
          target: JSON.stringify(upgradeTarget(target)),
          steps: JSON.stringify(upgradeStep(JSON.parse(row.steps), target)),
        });
      last = id;
    }
  }
};

exports.down = async function down() {
  throw new Error(
    'Format 2 cannot be undone. Restore the backup from before the upgrade.',
  );
};

function upgradeTarget({ git, argocd, ...target }) {
  const { driver, cluster } = target;
  return {
    ...target,
    traits: {
      promotable: driver !== 'observe',
      ownsObjects: driver === 'apply',
      rendersSpecs: driver === 'apply' || Boolean(git && !git.edit),
    },
    destinations: {
      git,
      argocd: argocd && { ...argocd, follows: Boolean(git) },
    },
    otherClusters: argocd && argocd.cluster !== cluster ? [argocd.cluster] : [],
  };
}

function upgradeStep(step, target) {
  const { kind, children } = step;
  if (children)
    return {
      ...step,
      children: children.map(child => upgradeStep(child, target)),
    };
  if (kind in TITLES)
    return {
      ...step,
      role: 'delivery',
      title: TITLES[kind],
      ...(['merge', 'release-pull-request'].includes(kind) && {
        awaitsPerson: true,
      }),
    };
  switch (kind) {
    case 'task':
      return upgradeTask(step);
    case 'evaluation':
      return { ...step, role: 'check' };
    case 'prune':
      return { ...step, role: 'prune' };
    case 'apply':
      return { ...step, role: 'deploy' };
    case 'observe':
      return { ...step, role: 'deploy', watches: true };
    case 'arrive':
      return {
        ...step,
        role: 'deploy',
        watches: true,
        timeoutMs: (target.git ?? target.argocd)?.timeoutMs ?? 0,
        deployer: target.git ? 'what applies the repo' : 'Argo CD',
      };
    default:
      throw new Error(
        `A stored rollout has a step of the unknown kind ${kind}.`,
      );
  }
}

/** How long its Jobs are kept is now read from the release. */
function upgradeTask({ attempts, keepForSeconds: _kept, ...step }) {
  return {
    ...step,
    role: 'check',
    attemptCount: attempts.length,
    ...(attempts.length > 0 && {
      attempts,
      mustFinish: true,
      attributes: { 'k8s.job.name': attempts.at(-1).job },
    }),
  };
}

async function upgradeStage(knex, { app, name, rollout_id, memory, revision }) {
  const { jobs, withdrawals = [], pruned = [], ...rest } = JSON.parse(memory);
  const renewed = new Map();
  for (const id of new Set([
    rollout_id,
    ...rest.verified.map(({ rollout }) => rollout),
  ]))
    for (const [old, fingerprint] of await renewFingerprints(knex, id))
      renewed.set(old, fingerprint);
  const upgraded = {
    ...rest,
    verified: rest.verified.map(entry => ({
      ...entry,
      fingerprint: renewed.get(entry.fingerprint) ?? entry.fingerprint,
    })),
    pruned,
    cleanUps: [
      ...withdrawals.map(left => ({
        kind: 'commit',
        driver: 'git',
        action: 'stop',
        ...left,
      })),
      ...jobs.map(upgradeJob),
    ],
  };
  await knex('stages')
    .where({ app, name })
    // A turn that such a replica has under way can then store nothing.
    .update({ memory: JSON.stringify(upgraded), revision: revision + 1 });
}

function upgradeJob({ action, task, ...job }) {
  const { subject, progress, ...left } = task ?? {};
  return {
    kind: 'task',
    action: action === 'expire' ? 'tidy' : action,
    ...job,
    ...(task && { subject, progress, task: left }),
  };
}

/**
 * A fingerprint left out the lists of evaluations where both were empty, and now always holds them. This renews those in a
 * rollout's plan, and gives the new ones by the old. With the argocd driver, not all that went into one is stored, so
 * it stays, and no longer matches: that workload's checks run once more, with its next release.
 */
async function renewFingerprints(knex, id) {
  const renewed = new Map();
  const row = await knex('rollouts').where({ id }).first();
  if (!row?.plan) return renewed;
  const plan = JSON.parse(row.plan);
  const { snapshot } = await knex('releases')
    .where({ app: row.app, id: row.release })
    .first('snapshot');
  const release = JSON.parse(snapshot);
  const { definition } = release;
  const { git } = JSON.parse(row.target);
  const leaves = leavesOf(JSON.parse(row.steps));
  for (const workload of plan.workloads) {
    const { name, objects, fingerprint } = workload;
    const { subject } =
      leaves.find(step => step.workload === name && step.subject) ?? {};
    let intent = objects;
    if (subject) intent = [subject.uid, subject.template];
    else if (git?.edit) intent = editIntentOf(release, name);
    const lists =
      definition.workloads.find(each => each.name === name)?.context ?? {};
    const tasks = ['preDeploymentTasks', 'postDeploymentTasks'].map(key =>
      [...(lists[key] ?? [])]
        .sort()
        .map(
          listed =>
            definition.tasks.find(task => task.name === listed) ?? listed,
        ),
    );
    const suffix = [[], ['keptn']].find(
      each => digest([intent, tasks, ...each]) === fingerprint,
    );
    if (!suffix) continue;
    workload.fingerprint = digest([intent, [...tasks, [], []], ...suffix]);
    renewed.set(fingerprint, workload.fingerprint);
  }
  await knex('rollouts')
    .where({ id })
    .update({ plan: JSON.stringify(plan) });
  return renewed;
}

/** What a git stage with `edit` set for a workload, as format 1 had it: its image, each artifact's value, and its own values. */
function editIntentOf({ definition, workloads, artifacts }, name) {
  const { image } = workloads.find(each => each.name === name);
  const ofArtifacts = (definition.artifacts ?? [])
    .filter(artifact => artifacts[artifact.name] !== undefined)
    .map(({ name: artifact, set = {} }) => ({
      source: set.source,
      of: { kind: 'artifact', name: artifact },
      field: set.helm === undefined ? 'revision' : 'helm-value',
      key: set.helm,
      value: artifacts[artifact],
    }));
  const own = definition.workloads
    .filter(each => each.name === name)
    .flatMap(({ set = {} }) =>
      imageValuesOf(set, image).map(value => ({
        source: set.source,
        of: { kind: 'workload', name },
        ...value,
      })),
    );
  return [image, [...ofArtifacts, ...own]];
}

function imageValuesOf({ helm, kustomize }, image) {
  const [named, pin] = image.split('@');
  const colon = named.indexOf(':', named.lastIndexOf('/') + 1);
  const repository = colon < 0 ? named : named.slice(0, colon);
  const tag = colon < 0 ? 'latest' : named.slice(colon + 1);
  if (!helm) {
    const key = kustomize?.image ?? repository;
    return [{ field: 'kustomize-image', key, value: image }];
  }
  const [, registry = 'docker.io', path = repository] =
    /^(localhost|[^/.:]*[.:][^/]*)\/(.*)$/.exec(repository) ?? [];
  return [
    [helm.image, image],
    [helm.registry, registry],
    [helm.repository, helm.registry ? path : repository],
    [helm.tag, pin && !helm.digest ? `${tag}@${pin}` : tag],
    [helm.digest, pin ?? ''],
  ]
    .filter(([key]) => key !== undefined)
    .map(([key, value]) => ({ field: 'helm-value', key, value }));
}

function leavesOf(step) {
  return step.children?.flatMap(leavesOf) ?? [step];
}

function digest(value) {
  const sorted = (_key, inner) =>
    inner && typeof inner === 'object' && !Array.isArray(inner)
      ? Object.fromEntries(
          Object.keys(inner)
            .sort()
            .map(key => [key, inner[key]]),
        )
      : inner;
  return createHash('sha256')
    .update(JSON.stringify(value, sorted))
    .digest('hex')
    .slice(0, 32);
}
