import { waitFor } from '@throughline/local-stack';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, holdUntil, plain, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

let inMemory: object | undefined;
const portal: TestPortal = new TestPortal({
  config: self => ({
    ...(inMemory && {
      backend: {
        database: { client: 'better-sqlite3', connection: ':memory:' },
      },
    }),
    throughline: {
      ...inMemory,
      discovery: { quietPeriod: { milliseconds: 200 } },
      pipelines: {
        watched: self.observedPipeline(),
        guarded: {
          owners: ['payments', 'search'],
          stages: [
            self.stage('dev'),
            self.stage('prod', { after: ['dev'], soak: '30d' }),
          ],
        },
      },
    },
  }),
});
const { api } = portal;
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

const small = (tag = '1') =>
  spec(tag, { replicas: { minimum: 1, maximum: 1 } });
const remove = (app: string, file: string) =>
  rmSync(join(portal.appsDir, app, '.throughline', file));
const dev = (app: string) => kubectlIn(portal.namespace(app, 'dev'));
const problem = (app: string, text: string) =>
  waitFor(`a problem of ${app} with "${text}"`, async () =>
    (await api.getStatus(app)).source.problems.find(({ message }) =>
      message.includes(text),
    ),
  );
const waiting = (app: string) =>
  waitFor(
    `a release of ${app} to wait`,
    async () => (await api.getStatus(app)).stages[0].waiting?.[0],
  );
const checked = (app: string) => ({
  'context.yaml': [
    context(app, { pipeline: 'watched', preDeploymentTasks: ['look'] }),
    task('look', 'true'),
  ],
});
const checksOf = async (app: string, stage: string, n: number) =>
  (await api.getRollout(app, (await portal.nth(app, stage, n)).id)).checks.map(
    ({ name }) => name,
  );

describe('side by side', () => {
  it.concurrent(
    'a workload whose file is deleted runs on until a person confirms',
    async () => {
      await portal.addApp('slip', {
        'context.yaml': context('slip'),
        'api.yaml': small(),
        'worker.yaml': small(),
      });
      await portal.rollout('slip', 'dev', 1);
      remove('slip', 'worker.yaml');
      await waiting('slip');
      expect((await portal.cli('status', 'slip')).stdout).toContain(
        'Release 2 waits to enter dev\n  Removes the workload worker\n',
      );
      expect((await portal.cli('diff', 'slip', 'dev')).stdout).toMatch(
        /^slip in dev: from release 1 to release 2\n\nRemoves the workload worker\n/,
      );
      expect(await dev('slip').names('deployments')).toHaveLength(2);

      expect(await portal.cli('confirm-removal', 'slip', '2')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('worker (confirmed)'),
      });
      await portal.rollout('slip', 'dev', 2);
      expect(await dev('slip').names('deployments')).toEqual([
        'Deployment/api',
      ]);
    },
  );

  it.concurrent(
    'a rejection stops a rollout in its pre-check, and nothing is written',
    async () => {
      const gate = join(portal.dir, 'rejected');
      await portal.addApp('rejected', {
        'context.yaml': [
          context('rejected', { preDeploymentTasks: ['hold'] }),
          task('hold', holdUntil(gate)),
        ],
        'api.yaml': small(),
      });
      await portal.rollout('rejected', 'dev', 1, ({ reason }) =>
        reason.includes('hold'),
      );
      await api.reject('rejected', 1, { reason: 'Leaks' });
      writeFileSync(gate, '');
      expect(await portal.rollout('rejected', 'dev', 1)).toMatchObject({
        state: 'Aborted',
        reason: 'Rejected by cli: Leaks',
      });
      expect(await dev('rejected').names('deployments')).toEqual([]);
    },
  );

  it.concurrent(
    'neither the context nor the entity takes an app out from under its policy',
    async () => {
      const files = (pipeline: string) => ({
        'context.yaml': context('ledger', { pipeline }),
        'api.yaml': small(),
      });
      await portal.addApp('ledger', files('guarded'));
      await portal.rollout('ledger', 'dev', 1);

      portal.writeEntity('ledger', 'ledger', { owner: 'search' });
      await problem('ledger', 'group:default/payments stays the owner');
      await portal.cli('give', 'ledger', 'ledger');
      expect((await api.listApps({ q: 'ledger' })).items[0].owner).toBe(
        'group:default/search',
      );

      portal.write('ledger', files('single'));
      await problem('ledger', 'is deployed through pipeline guarded');
      expect(
        await portal.cli(
          'change-pipeline',
          'ledger',
          'single',
          '--reason',
          'x',
        ),
      ).toMatchObject({ code: 0 });
      await portal.rollout('ledger', 'dev', 2);
      expect(portal.log()).toMatch(
        /change-pipeline.*high|high.*change-pipeline/,
      );
    },
  );

  it.concurrent(
    'an entity that takes the place of one that has left does not get its app',
    async () => {
      await portal.addApp('orphan', {
        'context.yaml': context('orphan'),
        'api.yaml': small(),
      });
      await portal.rollout('orphan', 'dev', 1);
      portal.writeEntity('orphan', 'orphan', {
        annotations: { 'throughline.dev/source': undefined },
      });
      await problem('orphan', 'no longer this app');
      portal.writeEntity('orphan', 'orphan', { owner: 'search' });
      await problem('orphan', 'has come back with another owner');
      expect((await api.listApps({ q: 'orphan' })).items[0].owner).toBe(
        'group:default/payments',
      );
    },
  );

  it.concurrent(
    'an entity gets a discovered app once every stage names it',
    async () => {
      const stages = ['dev', 'prod'];
      const places = await Promise.all(
        stages.map(stage => portal.enter('tickets', stage)),
      );
      for (const [index, place] of places.entries()) {
        await place.apply(plain('tickets', 'api', '1'));
        await portal.nth('tickets', stages[index], 1);
      }
      await portal.addApp('tickets', checked('tickets'));
      const consent = (index: number) =>
        places[index].run(
          'annotate',
          'deployment/api',
          'throughline.dev/entity=component:default/tickets',
        );
      await problem('tickets', 'component:default/tickets asks for tickets');
      await consent(0);
      await api.retry('tickets', 'prod');
      expect(await checksOf('tickets', 'prod', 2)).toEqual([]);
      expect((await api.getStatus('tickets')).entityRef).toBeUndefined();

      await consent(1);
      await waitFor(
        'its entity',
        async () => (await api.getStatus('tickets')).entityRef,
      );
      await api.retry('tickets', 'prod');
      expect(await checksOf('tickets', 'prod', 3)).toEqual(['look']);
    },
  );

  it.concurrent(
    'an entity that came first gets nothing until the app is given to it',
    async () => {
      await portal.addApp('early', checked('early'));
      await (
        await portal.enter('early', 'dev')
      ).apply(plain('early', 'api', '1'));
      expect(await checksOf('early', 'dev', 1)).toEqual([]);
      await problem('early', 'component:default/early asks for early');

      expect(await portal.cli('give', 'early', 'other')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('These do: component:default/early'),
      });
      await portal.cli('give', 'early', 'component:default/early');
      await api.retry('early', 'dev');
      expect(await checksOf('early', 'dev', 2)).toEqual(['look']);

      await portal.cli('decommission', 'early', '--yes');
      await dev('early').apply(plain('early', 'api', '2'));
      expect(await checksOf('early', 'dev', 1)).toEqual(['look']);
    },
  );

  it.concurrent(
    'a discovered app fails while its source has never parsed, and keeps a context that goes missing',
    async () => {
      const [app, look] = checked('broken')['context.yaml'];
      await portal.addApp('broken', {
        'context.yaml': 'kind: [',
        'look.yaml': look,
      });
      await (
        await portal.enter('broken', 'dev')
      ).apply(
        plain('broken', 'api', '1', {
          annotations: { 'throughline.dev/entity': 'broken' },
        }),
      );
      expect(await portal.nth('broken', 'dev', 1)).toMatchObject({
        state: 'Failed',
        reason: expect.stringContaining('so its checks could not run'),
      });

      portal.write('broken', { 'context.yaml': app });
      await api.retry('broken', 'dev');
      expect(await checksOf('broken', 'dev', 2)).toEqual(['look']);

      remove('broken', 'context.yaml');
      await problem('broken', 'has lost its AppContext');
      await api.retry('broken', 'dev');
      expect(await checksOf('broken', 'dev', 3)).toEqual(['look']);
    },
  );
});

it('a backend whose database is in memory deploys only as a trial', async () => {
  const restart = async (settings: object) => {
    await portal.stop();
    inMemory = settings;
    await portal.start();
  };
  rmSync(portal.appsDir, { recursive: true });
  portal.writeOrg({}, { first: undefined });
  await restart({ trial: false });
  await portal.addApp('forgetful', {
    'context.yaml': context('forgetful'),
    'api.yaml': small(),
  });
  await problem('forgetful', 'deploys nothing');
  expect(await portal.cli('release', 'forgetful')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('set throughline.trial to true'),
  });
  expect((await api.getStatus('forgetful')).release).toBeNull();

  await restart({ trial: true });
  expect(await portal.rollout('forgetful', 'dev', 1)).toMatchObject({
    state: 'Succeeded',
  });
}, 200_000);
