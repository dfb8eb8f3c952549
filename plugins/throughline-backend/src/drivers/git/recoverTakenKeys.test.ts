import { viaGit, targetWith } from '../../__testUtils__/pipelinesOf';
import { treeOf } from './__testUtils__/treeOf';
import { editVersions } from './editVersions';
import { recoverTakenKeys } from './recoverTakenKeys';

const edit = { values: 'values.yaml' };
const target = targetWith(
  viaGit({ repo: 'https://git.example.com/acme/deploy', edit }),
);
const BEFORE = 'size: 1 # ours\n';

const snapshotOf = (...names: string[]) => ({
  definition: {
    workloads: [],
    artifacts: names.map(name => ({ name, set: { helm: name } })),
  },
  workloads: [],
  artifacts: Object.fromEntries(names.map(name => [name, 'new'])),
});

/** Release 1 set nothing, and release 2 set both keys, with no record of what they held. Stand-ins: the tables and the host. */
function rollback({ hasCommit = true, others = [] as object[] } = {}): any {
  const key = { app: 'shop', stage: 'dev', target };
  const rollouts = [2, 1].map(n => ({
    ...key,
    id: `r${n}`,
    release: n,
    sequence: n,
    state: 'Succeeded',
    root: {
      children: [
        { role: 'delivery', phase: 'deploy', startedAt: 0, revision: `c${n}` },
      ],
    },
  }));
  let claims = [
    {
      ...key,
      rollout: 'r2',
      values: { 'Helm value size': 'new', 'Helm value menu': 'new' },
    },
    ...others,
  ];
  const store: any = {
    transaction: (work: Function) => work(store),
    valueClaims: {
      lock() {},
      of: async () => JSON.parse(JSON.stringify(claims)),
      put: (_: string, next: any[]) => (claims = next),
    },
    stages: { find: async () => ({ rolloutId: 'r2' }) },
    releases: { get: async () => ({ snapshot: snapshotOf('size', 'menu') }) },
    rollouts: {
      list: async () => rollouts,
      newest: async ({ release = 2 }) =>
        rollouts.find(each => each.release === release),
      get: async (_: string, id: string) =>
        rollouts.find(each => each.id === id),
    },
  };
  const objects = {
    treeOf: (commit: string) =>
      treeOf(commit === 'c1' ? { 'values.yaml': BEFORE } : {}),
  };
  return {
    store,
    rollout: { ...key, id: 'r3', release: 1, sequence: 3 },
    snapshot: snapshotOf(),
    destination: target.destinations.git,
    gitHosts: { repo: () => ({ findCommit: async () => hasCommit }) },
    checkouts: {
      use: (_: unknown, work: Function) => work({ fetchCommit() {}, objects }),
    },
  };
}

const run = async (context: any, text = 'size: new # ours\nmenu: new\n') =>
  editVersions(
    context,
    treeOf({ 'values.yaml': text }),
    edit,
    await recoverTakenKeys(context),
  );

it('restores keys of which the database knows nothing, from the commit of the older release', async () => {
  const context = rollback();
  expect((await run(context)).files.get('values.yaml')).toBe(BEFORE);

  // The process died after the push.
  const repeat = await run(context, BEFORE);
  expect(repeat.files.size).toBe(0);
  expect(repeat.rewrote?.sort()).toEqual([
    'Helm value menu',
    'Helm value size',
  ]);
});

it('leaves a key that another stage shares', async () => {
  const others = [
    { app: 'shop', stage: 'prod', values: { 'Helm value menu': 'new' } },
  ];
  expect((await run(rollback({ others }))).files.get('values.yaml')).toBe(
    `${BEFORE}menu: new\n`,
  );
});

it('leaves a key that a person has changed since', async () => {
  const change = await run(rollback(), 'size: new # ours\nmenu: theirs\n');
  expect(change.files.get('values.yaml')).toBe(`${BEFORE}menu: theirs\n`);
  expect(change.left).toEqual(['Helm value menu']);
});

it('leaves the keys if that commit is gone', async () => {
  expect((await run(rollback({ hasCommit: false }))).files.size).toBe(0);
});
