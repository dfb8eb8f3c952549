import { context, spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { changePipeline } from './changePipeline';
import { requestPromotion } from './promote';
import { redeploy } from './retry';

const by = 'user:default/ada';
const move = (app: TestApp, pipeline: string, reason = 'agreed') =>
  app.decide(d => changePipeline(d, { pipeline, by, reason }));

async function guarded() {
  const app = await TestApp.create({
    guarded: {
      owners: ['payments'],
      stages: [stage('dev'), stage('prod', { after: ['dev'], soak: '30d' })],
    },
    private: { owners: ['search'], stages: [stage('dev')] },
  });
  await app.push({
    'api.yaml': spec('api:1'),
    'context.yaml': context({ pipeline: 'guarded' }),
  });
  await app.finish('dev');
  return app;
}

it.each([
  ['names another', context({ pipeline: 'default' }), 'The context names'],
  ['is gone', undefined, 'The source has no AppContext'],
])('an app stays in its pipeline if the context %s', async (_, file, cause) => {
  const app = await guarded();
  await app.push({ 'context.yaml': file });
  expect(await app.problems()).toEqual([
    expect.stringMatching(`^${cause}.*change-pipeline shop default`),
  ]);
  await expect(app.release({ images: { api: 'api:2' } })).rejects.toThrow(
    cause,
  );
  expect(await app.status()).toMatchObject({
    pipeline: 'guarded',
    release: { id: 1 },
  });
});

it('a move is recorded, lets the files through, and shuts the old releases out', async () => {
  const app = await guarded();
  await app.push({ 'context.yaml': context({ pipeline: 'default' }) });
  await move(app, 'default');
  await app.push({});
  expect(await app.status()).toMatchObject({
    pipeline: 'default',
    source: { problems: [] },
  });
  expect(await app.stage('dev')).toMatchObject({
    rollout: { release: 2 },
    lastEvent: {
      kind: 'pipeline-changed',
      message: `${by} moved the app from pipeline guarded to default: agreed`,
    },
  });
  await expect(
    app.decide(d => requestPromotion(d, 'prod', { by, release: 1 })),
  ).rejects.toThrow(
    'is for pipeline guarded, and the app has moved to default',
  );
});

it('what runs can still be redeployed after a move', async () => {
  const app = await guarded();
  await move(app, 'default');
  const { rollout } = await app.decide(d => redeploy(d, 'dev', by));
  expect(rollout).toMatchObject({ release: 1, decision: { kind: 'redeploy' } });
});

it('a move needs a reason, and a pipeline that the app may use', async () => {
  const app = await guarded();
  await expect(move(app, 'default', '')).rejects.toThrow('needs a reason');
  await expect(move(app, 'defualt')).rejects.toThrow('Use one of default,');
  await expect(move(app, 'private')).rejects.toThrow('only for apps of');
  expect((await app.app()).pipeline).toBe('guarded');
});

describe('two open pipelines that deploy to one namespace', () => {
  const other = (prod: object, more = {}) =>
    TestApp.create({
      other: {
        ...more,
        stages: [
          stage('dev'),
          stage('prod', { after: ['dev'], promotion: 'manual', ...prod }),
        ],
      },
    });

  it.each([
    ['soak', { soak: '1h' }],
    ['promotion', { promotion: 'automatic' }],
    ['after', { after: [] }],
    ['approvals', { approvals: { groups: ['sre'] } }],
    ['offBranchCommits', { offBranchCommits: true }],
    ['soak', { soak: '1h', name: 'live', namespace: '{{app}}-prod' }],
  ])('are refused if they differ in %s', async (key, prod) => {
    await expect(other(prod)).rejects.toThrow(`but differ in ${key}, so`);
  });

  it.each([
    ['are equal', {}, {}],
    ['are in two clusters', { soak: '1h', cluster: 'far' }, {}],
    ['are not both open', { soak: '1h' }, { owners: ['payments'] }],
  ])('pass if they %s', async (_, prod, more) => {
    await expect(other(prod, more)).resolves.toBeDefined();
  });
});
