import type {
  ReleasePage,
  RolloutPage,
} from '@throughline/backstage-plugin-common';
import { pipelinesOf } from '../__testUtils__/pipelinesOf';
import { context, spec, stage, TestApp } from '../__testUtils__/TestApp';
import { abort } from '../engine/promotion/abort';
import { requestPromotion } from '../engine/promotion/promote';
import { retry } from '../engine/promotion/retry';
import { rollBack } from '../engine/promotion/rollBack';
import { reinstate, reject } from '../engine/promotion/verdicts';
import { readFormerStages } from '../engine/releases/readFormerStages';
import type { RunningWorkload } from '../model/running';
import { stageOf } from './calls';
import { readDiff } from './diff/readDiff';
import { awaitedApprovals } from './fleet/awaitedApprovals';
import { statesOf } from './fleet/__testUtils__/statesOf';
import { countFleet } from './fleet/countFleet';
import { summarize } from './fleet/summarize';
import { readOperations } from './readOperations';
import { readStatus } from './readStatus';

const by = 'user:default/ada';
const key = { app: 'shop', stage: 'dev' };
const goBack = (app: TestApp) => app.decide(d => rollBack(d, 'dev', { by }));

/** Releases 1 and 2 have succeeded in dev. */
async function twoReleases(pipelines?: object) {
  const app = await TestApp.create(pipelines);
  await app.push({ 'api.yaml': spec('api:1'), 'web.yaml': spec('web:1') });
  await app.finish('dev');
  await app.release({ images: { api: 'api:2' } });
  await app.finish('dev');
  return app;
}

async function failThird(app: TestApp, written: string[]) {
  await app.release({ images: { api: 'api:3', web: 'web:3' } });
  await app.finish('dev', 'Failed', written);
}

/** A stand-in for the watches. */
async function see(
  app: TestApp,
  workloads: Record<string, Partial<RunningWorkload>>,
  release?: number,
) {
  const condition = { state: 'healthy', reason: '' } as const;
  await app.store.running.put({
    ...key,
    ...condition,
    cluster: 'local',
    namespace: 'shop-dev',
    labelled: true,
    leftBehind: [],
    since: 0,
    seenAt: app.services.clock.now(),
    revision: 1,
    release,
    workloads: Object.entries(workloads).map(([workload, more]) => ({
      ...condition,
      workload,
      objects: [`Deployment ${workload}`],
      images: [],
      ready: 1,
      desired: 1,
      ...more,
    })),
  });
}
const of = (release: number, image: string) => ({
  release,
  templateRelease: release,
  images: [image],
});

const abortDev = (app: TestApp) =>
  app
    .decide(async ({ registries }) => registries)
    .then(registries =>
      abort({ ...app.services, registries, wake() {} }, key, { by }),
    );

const diffTo = async (app: TestApp, to: number) =>
  readDiff(
    app.services,
    await app.app(),
    { stage: 'dev', to },
    { showEnv: true },
  );

const list = async <Page>(app: TestApp, operation: string, query = {}) =>
  (await readOperations(app.services as any)[operation].handle({
    app: await app.app(),
    query: { limit: 20, ...query },
  } as any)) as Page;

describe('a rollback', () => {
  it('leaves the bad release when its fix has failed a pre-task, and holds nothing against the fix', async () => {
    const app = await twoReleases();
    await failThird(app, []);
    expect((await app.stage('dev')).rollback).toMatchObject({
      release: 1,
      leaves: 2,
    });
    expect((await goBack(app)).rollout).toMatchObject({
      release: 1,
      decision: { rolledBack: 2 },
    });
    expect(await app.store.marks.of('shop')).toMatchObject([{ release: 2 }]);
  });

  it.each([
    [[], 3],
    [['api'], 2],
  ])(
    'is automatic only if the failure wrote something: %j',
    async (written, release) => {
      const app = await twoReleases({
        default: { stages: [stage('dev', { autoRollback: true })] },
      });
      await failThird(app, written);
      expect(await app.in('dev')).toBe(release);
    },
  );

  it('that is aborted before it writes leaves the running release in good standing', async () => {
    const app = await twoReleases();
    await goBack(app);
    await abortDev(app);
    expect(await app.stage('dev')).toMatchObject({
      rollback: { release: 1, leaves: 2 },
      retry: { release: 1 },
      next: { release: 2, reason: expect.stringContaining('still runs here') },
    });
    expect((await app.stage('prod')).next.release).toBe(2);

    await app.decide(d => retry(d, 'dev', { by }));
    expect((await app.stage('prod')).next.release).toBe(1);
  });

  it('that is aborted half way is offered again, and not as a promotion', async () => {
    const app = await twoReleases();
    await goBack(app);
    await app.finish('dev', 'Aborted', ['api']);
    await abortDev(app);
    const { rollback, next } = await app.stage('dev');
    expect([rollback?.release, next.release]).toEqual([1, undefined]);
    expect((await app.stage('prod')).next.release).toBe(1);
  });
});

describe('a diff against a stage', () => {
  it('starts from a failed release, as far as that was written', async () => {
    const app = await twoReleases();
    await failThird(app, ['api']);
    await see(app, {
      api: { templateRelease: 3, images: ['api:2', 'api:3'] },
      web: of(2, 'web:1'),
    });
    const { from, images, documents, notes } = await diffTo(app, 2);
    expect({ from, images, notes }).toEqual({
      from: 3,
      images: [{ name: 'api', from: 'api:3', to: 'api:2' }],
      notes: [
        'api still has pods that run api:2.',
        'web runs release 2, not 3.',
      ],
    });
    expect(documents.map(({ name }) => name)).toContain('Deployment/api');
    expect(documents.map(({ name }) => name)).not.toContain('Deployment/web');
  });

  it('does not start from a release that never arrived', async () => {
    const app = await twoReleases();
    await failThird(app, []);
    expect(await diffTo(app, 1)).toMatchObject({
      from: 2,
      images: [{ name: 'api', from: 'api:2', to: 'api:1' }],
    });
  });

  it('shows a hand-set image, and a workload that is gone', async () => {
    const app = await twoReleases();
    await see(app, {
      api: { images: ['api:2', 'api:hot'] },
      web: { objects: [] },
    });
    const { images, documents } = await diffTo(app, 2);
    expect(images).toEqual([
      { name: 'api', from: 'api:hot', to: 'api:2', byHand: true },
      { name: 'web', to: 'web:1' },
    ]);
    expect(documents).toMatchObject([
      { name: 'Deployment/web', change: 'added' },
    ]);
  });
});

it('offers no retry of a rejected release, and refuses one, until it is reinstated', async () => {
  const app = await twoReleases();
  await failThird(app, []);
  await app.decide(d => reject(d, 3, { by, reason: 'leaks' }));
  const refusal = `Release 3 was rejected by ${by} (leaks), so it cannot be rolled out again`;
  expect((await app.stage('dev')).retry).toEqual({
    reason: expect.stringContaining(refusal),
  });
  await expect(app.decide(d => retry(d, 'dev', { by }))).rejects.toThrow(
    refusal,
  );
  await expect(
    app.decide(d => requestPromotion(d, 'dev', { by, release: 3 })),
  ).rejects.toThrow(refusal);
  await app.decide(d => reinstate(d, 3, { by }));
  expect((await app.stage('dev')).retry?.release).toBe(3);
});

describe('the history', () => {
  it('keeps each rejection and reinstatement, on the page of its time', async () => {
    const app = await twoReleases();
    await app.decide(d => reject(d, 1, { by, reason: 'leaks' }));
    await failThird(app, []);
    for (const reason of ['it was the database', 'said twice'])
      await app.decide(d => reinstate(d, 1, { by: 'user:default/bo', reason }));
    const rejected = { kind: 'rejected', release: 1, by, reason: 'leaks' };
    const reinstated = {
      kind: 'reinstated',
      by: 'user:default/bo',
      reason: 'it was the database',
    };
    const { items } = await list<ReleasePage>(app, 'listReleases');
    expect(items.at(-1)?.verdicts).toMatchObject([rejected, reinstated]);
    const first = await list<RolloutPage>(app, 'listRollouts', { limit: 1 });
    expect(first.verdicts).toMatchObject([reinstated]);
    const rest = await list<RolloutPage>(app, 'listRollouts', {
      cursor: first.nextCursor,
    });
    expect(rest.verdicts).toMatchObject([rejected]);
  });

  it.each([
    ['a failed release', { api: of(3, 'api:3') }, 3, ['all', undefined]],
    [
      'two releases',
      { api: { templateRelease: 3, images: ['api:2', 'api:3'] } },
      undefined,
      ['some', 'some'],
    ],
    [
      'a hand-set image',
      { api: { images: ['api:hot'] } },
      undefined,
      [undefined, undefined],
    ],
  ])('marks as current what runs: %s', async (_, workloads, release, marks) => {
    const app = await twoReleases();
    await failThird(app, ['api']);
    await see(app, workloads, release);
    const { items } = await list<RolloutPage>(app, 'listRollouts');
    expect(items.map(({ current }) => current)).toEqual([...marks, undefined]);
  });
});

it('knows the stages that an app has run in, or that its accepted checks have named', async () => {
  const app = await TestApp.create();
  await app.push({
    'api.yaml': spec('api:1'),
    'context.yaml': [
      context({ preDeploymentTasks: ['migrate'] }),
      {
        apiVersion: 'throughline.dev/v1',
        kind: 'Task',
        metadata: { name: 'migrate' },
        spec: { container: { image: 'tools:1' }, stages: ['prod'] },
      },
    ],
  });
  expect(await readFormerStages(app.store, await app.app())).toEqual(
    new Map([['default', ['prod', 'dev']]]),
  );
});

describe('the fleet', () => {
  const listed = async (app: TestApp) => {
    const { store, pipelines } = app.services;
    const [{ stages }] = await summarize(store, pipelines, [await app.app()]);
    const { rejected, paused, runsNothing } = stages![0];
    return { rejected, paused, runsNothing };
  };

  it('marks a paused stage, and a rejected release only if it runs', async () => {
    const app = await twoReleases();
    await see(app, { api: of(2, 'api:2') }, 2);
    await app.decide(d => reject(d, 1, { by }));
    expect(await listed(app)).toEqual({});
    await app.decide(d => reject(d, 2, { by }));
    await app.store.pauses.add(key, { source: 'request', by, since: 0 });
    expect(await listed(app)).toEqual({ rejected: true, paused: true });
  });

  it('counts an app as settled only until it is paused, or runs a rejected release', async () => {
    const app = await twoReleases({ default: { stages: [stage('dev')] } });
    const { store, pipelines } = app.services;
    const counted = async () => {
      const apps = store.fleet.listing();
      return (await countFleet(apps, apps, pipelines)).states
        .filter(each => each.apps > 0)
        .map(({ state }) => state);
    };
    await see(app, { api: of(2, 'api:2') }, 2);
    expect(await counted()).toEqual(['settled']);
    await store.pauses.add(key, { source: 'request', by, since: 0 });
    expect(await counted()).toEqual(['paused']);
    await app.decide(d => reject(d, 2, { by }));
    expect(await counted()).toEqual(['rejected', 'paused']);
  });

  it('lists a removed stage last, and counts its app as left behind', async () => {
    const app = await twoReleases({
      default: { stages: [stage('dev'), stage('prod')] },
    });
    await app.finish('prod');
    await see(app, { api: of(2, 'api:2') }, 2);
    const [summary] = await summarize(
      app.store,
      pipelinesOf({ pipelines: { default: { stages: [stage('prod')] } } }),
      [await app.app()],
    );
    expect(summary.stages).toMatchObject([
      { name: 'prod', removed: undefined },
      { name: 'dev', removed: true, leftBehind: true },
    ]);
    expect(statesOf(summary)).toEqual(['left-behind']);
  });

  it('tells an approver that the stage is paused', async () => {
    const approvals = { count: 1, groups: ['group:default/sre'] };
    const app = await TestApp.create({
      default: { stages: [stage('dev', { approvals })] },
    });
    await app.push({ 'api.yaml': spec('api:1') });
    const paused = async () => {
      const awaited = await awaitedApprovals(
        app.services,
        app.store.fleet.listing(),
        {
          asApprover: async () => ({ by, memberOf: approvals.groups }),
          mayApprove: () => true,
        },
      );
      return awaited.map(each => each.paused);
    };
    expect(await paused()).toEqual([undefined]);
    await app.store.pauses.add(key, { source: 'request', by, since: 0 });
    expect(await paused()).toEqual([true]);
  });

  it('says that a stage runs nothing once it has been seen so', async () => {
    const app = await twoReleases();
    expect(await listed(app)).toEqual({});
    await see(app, { api: { objects: [] } });
    expect(await listed(app)).toEqual({ runsNothing: true });
  });
});

it("takes and lists only the app's own stages, and one where it has a pause to end", async () => {
  const app = await twoReleases({ other: { stages: [stage('edge')] } });
  const find = async (name: string) =>
    stageOf(app.services, { app: await app.app(), params: { stage: name } });
  expect(await find('prod')).toEqual({ app: 'shop', stage: 'prod' });
  for (const name of ['nope', 'edge'])
    await expect(find(name)).rejects.toThrow(
      `shop has no stage "${name}". Use one of dev, prod.`,
    );
  const edge = { app: 'shop', stage: 'edge' };
  await app.store.pauses.add(edge, { source: 'request', by, since: 0 });
  expect(await find('edge')).toEqual(edge);
});

describe('before the first release', () => {
  const waiting = async (api: object, more = {}) => {
    const app = await TestApp.create({ fast: { stages: [stage('live')] } });
    await app.push({
      'api.yaml': api,
      'context.yaml': context({ pipeline: 'fast', ...more }),
    });
    return app;
  };

  it.each([
    ['a request', spec('api:1'), { releaseOn: 'request' }],
    ['an image', { version: 3, ingress: [] }, {}],
  ])(
    'an app that waits for %s has the pipeline that it names',
    async (_, api, more) => {
      const app = await waiting(api, more);
      expect(await readStatus(app.services, await app.app())).toMatchObject({
        release: null,
        pipeline: 'fast',
        stages: [{ name: 'live' }],
      });
    },
  );

  it('a pause counts in the fleet', async () => {
    const app = await waiting(spec('api:1'), { releaseOn: 'request' });
    const { store, pipelines } = app.services;
    await store.pauses.add(
      { app: 'shop', stage: 'live' },
      { source: 'request', by, since: 0 },
    );
    const [summary] = await summarize(store, pipelines, [await app.app()]);
    expect(summary.pausedWithoutRollout).toEqual(['live']);
    expect(statesOf(summary)).toEqual(['waiting', 'paused']);
  });
});

it("compares with pods as the namespace's Pod Security level would have them, and says when that cannot be read", async () => {
  const app = await twoReleases();
  app.podFacts = () => ({ podSecurity: 'restricted' });
  expect(JSON.stringify(await diffTo(app, 2))).toContain('runAsNonRoot');
  app.podFacts = () => {
    throw new Error('it is down');
  };
  expect((await diffTo(app, 2)).notes).toEqual([
    expect.stringMatching(/could not be read.*it is down/),
  ]);
});
