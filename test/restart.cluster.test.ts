import { waitFor } from '@throughline/local-stack';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';
import { yamlOf } from './rig/putFile';

let platform = {};
const portal = new TestPortal({
  config: () => ({ throughline: { platform } }),
});
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

const file = (name: string) => join(portal.dir, name);
const runsOf = (name: string) =>
  readFileSync(file(`${name}.runs`), 'utf8').split('\n').length - 1;
const spansOf = async (app: string, id: string) =>
  (await portal.api.getTrace(app, id)).rollouts[0].spans;

it('finishes the same trace after SIGKILL, with no task run twice', async () => {
  const dev = kubectlIn(portal.namespace('killed', 'dev'));
  writeFileSync(file('first'), '');
  await portal.addApp('killed', {
    'context.yaml': [
      context('killed', {
        releaseOn: 'request',
        preDeploymentTasks: ['first'],
        postDeploymentTasks: ['last'],
      }),
      ...['first', 'ends-while-down', 'outlasts', 'last'].map(name =>
        task(name, holdUntil(file(name)), { retries: 2 }),
      ),
    ],
    'api.yaml': spec('1', {
      context: { preDeploymentTasks: ['ends-while-down'] },
    }),
    'web.yaml': spec('1', { context: { postDeploymentTasks: ['outlasts'] } }),
  });
  const waiting = portal.cli('release', 'killed', '--wait', 'dev');
  await waitFor(
    'both workloads to be in a task',
    () =>
      existsSync(file('ends-while-down.runs')) &&
      existsSync(file('outlasts.runs')),
  );
  const before = await portal.rollout('killed', 'dev', 1, () => true);
  const spansBefore = await spansOf('killed', before.id);

  await portal.kill();
  writeFileSync(file('ends-while-down'), '');
  await waitFor(
    'a task to end with the backend down',
    async () =>
      (await dev.list('jobs')).filter(job => job.status.succeeded).length === 2,
  );
  // Running apps do not need the portal.
  await dev.run('delete', 'pods', '--selector=app=web');
  await dev.run('rollout', 'status', 'deployment/web');
  await portal.start();
  await waitFor('api to be deployed', () => dev.get('deployment', 'api'));
  for (const name of ['outlasts', 'last']) writeFileSync(file(name), '');

  const after = await portal.rollout('killed', 'dev', 1);
  expect(after).toMatchObject({
    id: before.id,
    traceId: before.traceId,
    state: 'Succeeded',
  });
  expect(['first', 'ends-while-down', 'outlasts', 'last'].map(runsOf)).toEqual([
    1, 1, 1, 1,
  ]);
  expect(await dev.list('jobs')).toHaveLength(4);
  const spans = await spansOf('killed', after.id);
  expect(spans).toEqual(
    expect.arrayContaining(
      spansBefore.map(({ spanId, name, startTime }) =>
        expect.objectContaining({ spanId, name, startTime }),
      ),
    ),
  );
  expect(spans.filter(span => span.status !== 'ok' || !span.endTime)).toEqual(
    [],
  );
  expect(await waiting).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Trying again'),
  });
}, 240_000);

describe('after SIGKILL and a start with other settings', () => {
  const dev = kubectlIn(portal.namespace('settled', 'dev'));
  const intent = async () =>
    (await dev.list(DEPLOYED_KINDS)).map(({ metadata, spec: wanted }) => [
      metadata.uid,
      metadata.annotations,
      wanted,
    ]);
  let before: unknown;

  beforeAll(async () => {
    await portal.addApp('settled', {
      'context.yaml': context('settled'),
      'api.yaml': spec(),
    });
    await portal.rollout('settled', 'dev', 1);
    before = await intent();

    await portal.addApp('hasty', {
      'context.yaml': [
        context('hasty', {
          pipeline: 'default',
          releaseOn: 'request',
          preDeploymentTasks: ['count'],
        }),
        task('count', `echo run >> ${file('count.runs')}`),
      ],
      'api.yaml': spec(),
    });
    await portal.api.createRelease('hasty', {});
    await portal.kill();
    platform = { globalEnv: { REGION: 'north' } };
    await portal.start();
  }, 240_000);

  it('a release that was accepted just before is not lost', async () => {
    expect((await portal.rollout('hasty', 'hardening', 1)).state).toBe(
      'Succeeded',
    );
    expect(runsOf('count')).toBe(2);
  }, 240_000);

  it('nothing is redeployed, and the settings apply from the next release', async () => {
    // A comment is a change that the poller must read, and that means nothing.
    const { readAt } = (await portal.api.getStatus('settled')).source;
    portal.write('settled', {
      'api.yaml': `# A note\n${yamlOf(spec())}`,
    });
    await waitFor(
      'the source to be read again',
      async () =>
        (await portal.api.getStatus('settled')).source.readAt !== readAt,
    );
    expect((await portal.api.listRollouts('settled')).items).toHaveLength(1);
    expect(await intent()).toEqual(before);

    await portal.api.createRelease('settled', {
      metadata: { why: 'new settings' },
    });
    await portal.rollout('settled', 'dev', 2);
    expect(
      (await dev.get('deployment', 'api')).spec.template.spec.containers[0].env,
    ).toContainEqual({ name: 'REGION', value: 'north' });
  }, 240_000);
});

it('ends at once, naming the key, when its settings are wrong', async () => {
  const mistyped = new TestPortal({
    config: () => ({ throughline: { allowedSorces: [] } }),
  });
  await expect(mistyped.start()).rejects.toThrow('allowedSorces');
});
