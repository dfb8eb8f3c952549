import { isFinished } from '@throughline/backstage-plugin-common';
import { context, spec, stage, TestApp } from '../__testUtils__/TestApp';
import { Promoter } from '../engine/promotion/Promoter';
import { advance } from '../model/rollouts/advance';
import { leavesOf, mapSteps } from '../model/rollouts/tree';
import { withRoot } from '../model/rollouts/withRoot';
import { promotionOperations } from './promotionOperations';
import { readProgress } from './readProgress';
import { readTraces } from './readTraces';

const ADA = 'user:default/ada';
const ASKER = 'user:default/asker';
const APPROVALS = { approvals: { groups: ['{{ owner }}'] } };

const devThenProd = (policy: object) => [
  stage('dev'),
  stage('prod', { after: ['dev'], ...policy }),
];

/** An app at release 1, behind the operations of the API. A stand-in for the catalog has every caller in payments. */
async function shopWith(stages: object[], files: TestApp['files'] = {}) {
  const app = await TestApp.create({ default: { stages } });
  const { store } = app;
  const { pipelines, registries, clock } = await app.decide(async it => it);
  const services: any = {
    store,
    pipelines,
    registries,
    clock,
    promoter: new Promoter({ pipelines, registries, clock }),
    approvers: {
      of: async (by: string) => ({ by, memberOf: ['group:default/payments'] }),
    },
    traceUrl: () => undefined,
    wake() {},
  };
  const operations = promotionOperations(services);
  await app.push({ 'api.yaml': spec('api:1'), ...files });

  return {
    app,
    services,
    call: async (
      id: string,
      params: object,
      body = {},
      caller = ADA,
    ): Promise<any> =>
      operations[id].handle({
        app: await app.app(),
        params,
        body,
        caller,
      } as any),

    /** Cuts the next release, which passes dev. */
    async next(tag: number) {
      await app.release({ images: { api: `api:${tag}` } });
      await app.finish('dev');
    },

    async outlook(release: number, name: string) {
      const progress = await readProgress(
        services,
        await app.app(),
        await store.releases.get('shop', release),
      );
      return progress.stages.find(each => each.name === name)!;
    },

    history: async (name: string) =>
      (await store.rollouts.list({ app: 'shop', stage: name }, 20))
        .reverse()
        .map(({ release, decision }) => `${release} ${decision?.kind}`),
  };
}

const refusalOf = (call: Promise<unknown>) =>
  call.then(
    () => 'not refused',
    error => `${error.name}: ${error.message}`,
  );
const kindsOf = ({ waitingFor }: { waitingFor?: Array<{ kind: string }> }) =>
  waitingFor?.map(({ kind }) => kind);
const dev = { stage: 'dev' };
const prod = { stage: 'prod' };

it('a release enters after any of some stages, or after all', async () => {
  const { app, services, call, outlook, history } = await shopWith([
    stage('eu'),
    stage('us', { promotion: 'manual' }),
    stage('either', { after: { any: ['eu', 'us'] } }),
    stage('both', { after: { all: ['eu', 'us'] } }),
  ]);
  await app.finish('eu');
  await app.finish('either');
  expect(await outlook(1, 'both')).toMatchObject({
    outlook: 'waiting',
    reason: 'Waiting for it to succeed in us',
    waitingFor: [{ kind: 'upstream' }],
  });
  expect(kindsOf(await outlook(1, 'us'))).toEqual(['request']);

  await call('requestPromotion', { stage: 'us' });
  await app.finish('us');
  await app.finish('both');
  const both = await app.store.rollouts.newest({ app: 'shop', stage: 'both' });
  const { rollouts } = await readTraces(services, both!);
  expect(rollouts[0].spans[0].links).toHaveLength(2);
  expect(await history('either')).toEqual(['1 automatic']);
});

it('a release enters by itself once it has soaked for the whole time', async () => {
  const { app } = await shopWith(devThenProd({ soak: { milliseconds: 50 } }));
  await app.finish('dev');
  // The test's clock moves on by a millisecond each time that it is read.
  for (let round = 0; round < 50; round++) await app.admitDue();

  const [passed, entered] = (await app.status()).stages.map(it => it.rollout!);
  expect(
    Date.parse(entered.createdAt) - Date.parse(passed.finishedAt!),
  ).toBeGreaterThanOrEqual(50);
  expect(entered.decision).toMatchObject({
    kind: 'automatic',
    waits: [{ kind: 'soak' }],
  });
});

it('a release says what it waits for, and never goes on if it is replaced before it has soaked', async () => {
  const { app, next, outlook } = await shopWith(
    devThenProd({
      soak: '1h',
      ...APPROVALS,
      // The test's clock starts on a Thursday.
      windows: [{ days: ['sat'], timeZone: 'Asia/Tokyo' }],
    }),
  );
  await app.finish('dev');
  const passedAt = Date.parse((await app.stage('dev')).rollout!.finishedAt!);
  expect((await outlook(1, 'prod')).waitingFor).toMatchObject([
    { kind: 'soak', until: new Date(passedAt + 3_600_000).toISOString() },
    { kind: 'approval' },
    { kind: 'window', message: expect.stringMatching(/00:00 Asia\/Tokyo$/) },
  ]);

  await next(2);
  expect(await outlook(1, 'prod')).toMatchObject({
    outlook: 'stopped',
    reason: 'Release 1 left dev before it had soaked for 1 hour',
  });
  expect(
    await app.store.events.list({ app: 'shop', ...prod }, 20),
  ).toContainEqual(
    expect.objectContaining({
      message: expect.stringContaining(
        'Release 1 stopped waiting for promotion',
      ),
    }),
  );
  expect((await app.stage('prod')).waiting).toMatchObject([{ release: 2 }]);
});

it('an older release that is approved late does not overtake a newer one', async () => {
  const { app, call, next, outlook, history } = await shopWith(
    devThenProd(APPROVALS),
  );
  await app.finish('dev');
  await app.release({ images: { api: 'api:2' } }, ASKER);
  await app.finish('dev');
  await next(3);
  expect(await refusalOf(call('approve', prod))).toMatch(
    /^ConflictError: Releases 3, 2, 1 wait/,
  );
  expect(await refusalOf(call('approve', prod, { release: 2 }, ASKER))).toMatch(
    /^NotAllowedError: You asked/,
  );

  await call('approve', prod, { release: 2 });
  expect(await refusalOf(call('approve', prod, { release: 1 }))).toMatch(
    /^ConflictError: prod has had release 2 since/,
  );
  expect(await outlook(1, 'prod')).toMatchObject({
    outlook: 'stopped',
    reason: 'Release 2 reached prod first',
  });

  await call('withdrawPromotion', prod);
  expect(kindsOf(await outlook(3, 'prod'))).toEqual(['request', 'approval']);
  expect(await history('prod')).toEqual(['2 automatic']);
});

it('a promotion from a stale page is refused', async () => {
  const { app, call, next, history } = await shopWith(
    devThenProd({ promotion: 'manual' }),
  );
  await app.finish('dev');
  const seen = await call('requestPromotion', prod);
  await next(2);
  await next(3);
  await call('requestPromotion', prod);
  expect(
    await refusalOf(
      call('requestPromotion', prod, { release: 2, rollout: seen.rollout.id }),
    ),
  ).toMatch(/^ConflictError: prod has had release 3 since you looked/);
  expect(await history('prod')).toEqual(['1 manual', '3 manual']);
});

it('a rejected release goes nowhere, until it is reinstated', async () => {
  const { app, call, next } = await shopWith(
    devThenProd({ promotion: 'manual', ...APPROVALS }),
  );
  await app.finish('dev');
  await next(2);
  await call('requestPromotion', prod, {}, ASKER);
  expect(
    await call('reject', { release: '2' }, { reason: 'Leaks' }),
  ).toMatchObject({
    release: { rejected: { by: ADA, reason: 'Leaks' } },
    stages: [
      {},
      {
        outlook: 'stopped',
        reason: `Release 2 was rejected by ${ADA} (Leaks)`,
      },
    ],
  });

  const after = await app.stage('prod');
  expect([after.next.release, after.waiting]).toEqual([1, undefined]);
  for (const [id, params, body] of [
    ['requestPromotion', prod, { release: 2 }],
    ['bypass', prod, { reason: 'Now' }],
    ['redeploy', dev, {}],
  ] as const)
    expect(await refusalOf(call(id, params, body))).toMatch(
      /^ConflictError: Release 2 was rejected/,
    );

  await call('reinstate', { release: '2' });
  expect((await app.stage('prod')).next.release).toBe(2);
});

it('a release that was rolled back comes back by no rule, and goes on to no later stage', async () => {
  const { app, call, next, history } = await shopWith([
    stage('dev'),
    stage('hardening', { after: ['dev'] }),
    stage('prod', { after: ['hardening'], promotion: 'manual' }),
  ]);
  const hardening = { stage: 'hardening' };
  await app.finish('dev');
  await app.finish('hardening');
  await next(2);
  await app.finish('hardening');
  await call('rollBack', hardening);
  await app.finish('hardening');
  await call('redeploy', dev);
  await app.finish('dev');

  expect((await call('requestPromotion', hardening)).created).toBe(false);
  expect((await app.stage('prod')).next.release).toBe(1);
  expect(
    await refusalOf(call('requestPromotion', prod, { release: 2 })),
  ).toMatch(/^ConflictError: Release 2 was rolled back in hardening/);
  await next(3);
  await app.finish('hardening');
  expect(await history('hardening')).toEqual([
    '1 automatic',
    '2 automatic',
    '1 rollback',
    '3 automatic',
  ]);
  expect((await app.stage('hardening')).rollback?.release).toBe(1);
});

it('a stage rolls back on its own after a failed post-check, but not after a failed pre-check', async () => {
  const { app, next, history } = await shopWith(
    [stage('dev', { autoRollback: true })],
    {
      'context.yaml': [
        context({
          preDeploymentTasks: ['before'],
          postDeploymentTasks: ['after'],
        }),
        ...['before', 'after'].map(name => ({
          apiVersion: 'throughline.dev/v1',
          kind: 'Task',
          metadata: { name },
          spec: { container: { image: 'task:1' } },
        })),
      ],
    },
  );
  /** A stand-in for the loop, in which each step succeeds but that one. */
  async function failAt(check: string) {
    const { rollouts } = app.store;
    const { id } = (await app.stage('dev')).rollout!;
    const before = await rollouts.get('shop', id);
    let root = advance(before.root, 1);
    while (!isFinished(root.state)) {
      const running = leavesOf(root).find(({ state }) => state === 'Running')!;
      const state = running.name === check ? 'Failed' : 'Succeeded';
      root = advance(
        mapSteps(root, step =>
          step.id === running.id
            ? { ...step, state, reason: 'ended', finishedAt: 1 }
            : step,
        ),
        1,
      );
    }
    await rollouts.update(
      before,
      withRoot(before, { ...root, state: 'Running', finishedAt: undefined }),
    );
    await app.finish('dev', 'Failed');
  }
  await app.finish('dev');
  await app.release({ metadata: { attempt: '2' } });
  await failAt('before');
  await app.release({ images: { api: 'api:3' } });
  await failAt('after');

  const back = (await app.stage('dev')).rollout!;
  expect(back.decision?.reason).toMatch(
    /^Release 3 failed. Post-task after failed/,
  );
  expect(back.promotedBy).toBeUndefined();
  await app.finish('dev');
  await next(4);
  expect(await history('dev')).toEqual([
    '1 automatic',
    '2 automatic',
    '3 automatic',
    '1 rollback',
    '4 automatic',
  ]);
});
