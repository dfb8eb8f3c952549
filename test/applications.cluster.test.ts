import { waitFor } from '@throughline/local-stack';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context, spec } from './harness/documents';
import {
  application,
  APPLICATIONS,
  FIAAS_PLATFORM,
  installFiaasCrds,
  leaveAsFiaas,
  untilApplicationsAreCollected,
} from './harness/fiaas';
import { TestPortal } from './harness/portal';

const portal: TestPortal = new TestPortal({
  components: ['fiaas'],
  config: () => ({
    throughline: {
      platform: FIAAS_PLATFORM,
      pipelines: {
        legacy: {
          stages: [
            {
              name: 'test',
              cluster: 'local',
              namespace: `${portal.id}-{{ stage }}`,
              fiaasApplications: true,
            },
            {
              name: 'live',
              after: ['test'],
              cluster: 'local',
              namespace: `${portal.id}-live`,
              fiaasApplications: true,
            },
            portal.stage('native', { after: ['test'] }),
          ],
        },
      },
    },
  }),
});
const shared = (stage: string) => kubectlIn(`${portal.id}-${stage}`);

beforeAll(async () => {
  await installFiaasCrds();
  for (const stage of ['test', 'live'])
    await shared(stage).run('create', 'namespace', `${portal.id}-${stage}`);
  await Promise.all([
    portal.start(),
    untilApplicationsAreCollected(`${portal.id}-probe`),
  ]);
}, 200_000);
afterAll(() => portal.stop());

const statusOf = (stage: string, app: string, id: string, result: string) =>
  waitFor(
    `${app} ${id} to be ${result}`,
    async () => {
      const [status] = (
        await shared(stage).get(
          'application-statuses',
          `--selector=app=${app},fiaas/deployment_id=${id}`,
        )
      ).items;
      if (status?.result !== result)
        throw new Error(JSON.stringify([status?.result, status?.logs]));
      return status;
    },
    { timeoutMs: 60_000 },
  );

describe('a stage that takes Applications', () => {
  it.concurrent(
    'deploys one that has no entity, reports back, and lets it all go with the Application',
    async () => {
      const kubectl = shared('test');
      const extras = {
        additional_labels: { global: { tier: 'gold' }, status: { build: '7' } },
        additional_annotations: { pod: { note: 'hello' } },
      };
      await kubectl.apply(application('piped', 'deployment_id_1', extras));
      const status = await statusOf(
        'test',
        'piped',
        'deployment_id_1',
        'SUCCESS',
      );
      const { uid } = (await kubectl.get(APPLICATIONS, 'piped')).metadata;

      expect(status.metadata).toMatchObject({
        name: 'piped-kaeingxg4ztjq',
        ownerReferences: [{ uid }],
        annotations: {
          'fiaas/last_updated': expect.stringMatching(/^\d{4}-.*\+00:00$/),
        },
      });
      expect(status.metadata.labels).toEqual({
        app: 'piped',
        build: '7',
        'fiaas/deployment_id': 'deployment_id_1',
      });
      expect(await kubectl.get('deployment', 'piped')).toMatchObject({
        metadata: {
          ownerReferences: [{ uid }],
          labels: { tier: 'gold', 'fiaas/deployment_id': 'deployment_id_1' },
        },
        spec: { template: { metadata: { annotations: { note: 'hello' } } } },
      });
      await waitFor(
        'the inline status',
        async () =>
          (await kubectl.get(APPLICATIONS, 'piped')).status?.result ===
          'SUCCESS',
      );
      expect(await portal.api.getStatus('piped')).toMatchObject({
        pipeline: 'legacy',
        release: { id: 1, cause: 'application' },
        stages: [{}, { rollout: null }, { rollout: null }],
      });

      await kubectl.run('delete', APPLICATIONS, 'piped');
      await portal.events('piped', /its FIAAS Application was deleted/);
      await waitFor(
        'its objects to go',
        async () =>
          (
            await kubectl.get(
              `${DEPLOYED_KINDS},application-statuses`,
              '--selector=app=piped',
            )
          ).items.length === 0,
        { timeoutMs: 90_000 },
      );
    },
    180_000,
  );

  it.concurrent(
    'restarts the pods for a new deployment id, and links to the stage before by the image',
    async () => {
      const podNames = async () =>
        (await shared('test').get('pods', '--selector=app=rerun')).items.map(
          (pod: any) => pod.metadata.name,
        );
      await shared('test').apply(application('rerun', 'a'));
      await statusOf('test', 'rerun', 'a', 'SUCCESS');
      const before = await podNames();
      await shared('test').apply(application('rerun', 'b'));
      await statusOf('test', 'rerun', 'b', 'SUCCESS');
      expect(
        (await podNames()).filter((name: string) => before.includes(name)),
      ).toEqual([]);

      await shared('live').apply(application('rerun', 'c'));
      await statusOf('live', 'rerun', 'c', 'SUCCESS');
      const { rollouts } = JSON.parse(
        (await portal.cli('trace', 'rerun', 'live', '--json')).stdout,
      );
      expect(
        rollouts.map(({ stage, release }: any) => [stage, release]),
      ).toEqual([
        ['live', 3],
        ['test', 2],
      ]);
    },
  );

  it.concurrent(
    'fails a superseded deployment, keeping what others put on its status',
    async () => {
      await shared('test').apply(
        application('raced', 'slow', {
          image: 'registry.example.com/app:unready',
        }),
      );
      const { metadata } = await statusOf('test', 'raced', 'slow', 'RUNNING');
      await shared('test').run(
        'label',
        'application-statuses',
        metadata.name,
        'seen-by=dashboard',
      );
      await shared('test').run(
        'annotate',
        'application-statuses',
        metadata.name,
        'example.com/ticket=12',
      );
      await shared('test').apply(application('raced', 'quick'));

      await statusOf('test', 'raced', 'quick', 'SUCCESS');
      expect(await statusOf('test', 'raced', 'slow', 'FAILED')).toMatchObject({
        metadata: {
          labels: { 'seen-by': 'dashboard' },
          annotations: { 'example.com/ticket': '12' },
        },
        logs: expect.arrayContaining(['Superseded by release 2']),
      });
    },
  );

  it.concurrent(
    'says in the status what is wrong with a spec, and keeps the newest ten statuses',
    async () => {
      for (let id = 1; id <= 11; id++) {
        await shared('test').apply(
          application('broken', `id${id}`, {
            config: { version: 3, replicas: { minimum: 'many' } },
          }),
        );
        expect(
          (await statusOf('test', 'broken', `id${id}`, 'FAILED')).logs.join(),
        ).toContain('minimum');
      }
      const ids = async () =>
        (
          await shared('test').get(
            'application-statuses',
            '--selector=app=broken',
          )
        ).items.map(
          (status: any) => status.metadata.labels['fiaas/deployment_id'],
        );
      await waitFor(
        'the oldest to go',
        async () => (await ids()).length === 10,
      );
      expect(await ids()).not.toContain('id1');
      expect(
        (await shared('test').get('deployments', '--selector=app=broken'))
          .items,
      ).toEqual([]);
    },
  );

  it.concurrent(
    'refuses to bring back the release of an Application that has been deleted',
    async () => {
      await shared('test').apply(application('reborn', 'a'));
      await statusOf('test', 'reborn', 'a', 'SUCCESS');
      await shared('test').run(
        'delete',
        APPLICATIONS,
        'reborn',
        '--cascade=foreground',
      );
      await shared('test').apply(application('reborn', 'b'));
      await statusOf('test', 'reborn', 'b', 'SUCCESS');

      expect(
        await portal.cli(
          'promote',
          'reborn',
          'test',
          '--release',
          '1',
          '--wait',
        ),
      ).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('which has been deleted'),
      });
      expect(
        (await shared('test').get('deployment', 'reborn')).metadata.labels[
          'fiaas/deployment_id'
        ],
      ).toBe('b');
    },
  );

  it.concurrent('does not move an app out of its own pipeline', async () => {
    await portal.addApp('taken', {
      'context.yaml': context('taken'),
      'api.yaml': spec(),
    });
    await portal.rollout('taken', 'dev', 1);
    await shared('test').apply(application('taken', 'a'));
    expect(
      (await statusOf('test', 'taken', 'a', 'FAILED')).logs.join(),
    ).toContain('uses pipeline single');
    expect(await portal.api.getStatus('taken')).toMatchObject({
      pipeline: 'single',
      release: { id: 1 },
    });
  });

  it.concurrent(
    'leaves an old result as it was when a decommission starts the numbering again',
    async () => {
      await shared('test').apply(
        application('renumbered', 'bad', {
          image: 'registry.example.com/app:crashloop',
        }),
      );
      const failed = await statusOf('test', 'renumbered', 'bad', 'FAILED');
      await portal.cli('decommission', 'renumbered');
      await shared('test').apply(application('renumbered', 'good'));
      await statusOf('test', 'renumbered', 'good', 'SUCCESS');
      expect(await statusOf('test', 'renumbered', 'bad', 'FAILED')).toEqual(
        failed,
      );
    },
  );

  it.concurrent(
    "needs consent for the daemon's objects, which then stay the Application's",
    async () => {
      const kubectl = shared('live');
      await kubectl.apply(
        application('inherited', 'old', { config: { version: 9 } }),
      );
      await leaveAsFiaas(kubectl, 'inherited');
      await kubectl.apply(application('inherited', 'new'));
      expect(
        (await statusOf('live', 'inherited', 'new', 'FAILED')).logs.join(),
      ).toContain('throughline adopt inherited live');

      expect(await portal.cli('adopt', 'inherited', 'live')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(
          'Ingress inherited-9: is not in the release. It stays',
        ),
      });
      await statusOf('live', 'inherited', 'new', 'SUCCESS');
      const { uid } = (await kubectl.get(APPLICATIONS, 'inherited')).metadata;
      expect(
        (await kubectl.get('deployment', 'inherited')).metadata.ownerReferences,
      ).toMatchObject([{ uid }]);
    },
  );
});

it('takes no Application twice after a restart, but takes what came while the backend was down', async () => {
  await shared('test').apply(application('steady', 'a'));
  const before = await statusOf('test', 'steady', 'a', 'SUCCESS');
  await waitFor(
    'the inline status',
    async () =>
      (await shared('test').get(APPLICATIONS, 'steady')).status?.result ===
      'SUCCESS',
  );
  await portal.stop();
  await shared('test').apply(application('tardy', 'a'));
  await portal.start();

  await statusOf('test', 'tardy', 'a', 'SUCCESS');
  expect((await portal.api.listRollouts('steady')).items).toHaveLength(1);
  expect(await statusOf('test', 'steady', 'a', 'SUCCESS')).toEqual(before);
}, 240_000);
