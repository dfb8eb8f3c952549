import { waitFor } from '@throughline/local-stack';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context } from './harness/documents';
import {
  application,
  APPLICATIONS,
  FIAAS_PLATFORM,
  installFiaasCrds,
  leaveAsFiaas,
  untilApplicationsAreCollected,
} from './harness/fiaas';
import { TestPortal } from './harness/portal';

const portal = new TestPortal({
  components: ['service-accounts'],
  config: () => ({
    throughline: {
      platform: FIAAS_PLATFORM,
      apps: {
        moving: {
          stages: {
            dev: { platform: { serviceAccounts: { perWorkload: true } } },
          },
        },
      },
    },
  }),
});

beforeAll(async () => {
  await installFiaasCrds();
  await Promise.all([
    portal.start(),
    untilApplicationsAreCollected(`${portal.id}-probe`),
  ]);
}, 200_000);
afterAll(() => portal.stop());

describe('adopt', () => {
  it.concurrent(
    'shows the diff, takes over in place, and then deleting the old Application removes nothing',
    async () => {
      const namespace = portal.namespace('moving', 'dev');
      const kubectl = kubectlIn(namespace);
      await kubectl.run('create', 'namespace', namespace);
      await kubectl.apply(application('moving', 'old'));
      await leaveAsFiaas(kubectl, 'moving');
      const uids = async () =>
        Object.fromEntries(
          (await kubectl.list(`${DEPLOYED_KINDS},serviceaccounts`)).map(
            ({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.uid],
          ),
        );
      const before = await uids();
      await portal.addApp('moving', {
        'context.yaml': context('moving'),
        'fiaas.yml': 'version: 3\nimage: registry.example.com/app:1\n',
      });
      expect((await portal.rollout('moving', 'dev', 1)).reason).toContain(
        'throughline adopt moving dev',
      );

      const dry = await portal.cli('adopt', 'moving', 'dev', '--dry-run');
      expect(dry).toMatchObject({ code: 0, stderr: '' });
      expect(dry.stdout).toMatch(/^-.* image: registry.example.com\/app:0$/m);
      expect(dry.stdout).toMatch(/^\+.* image: registry.example.com\/app:1$/m);
      expect(dry.stdout).toMatch(/^- +ownerReferences:/m);
      expect(dry.stdout).toContain(
        'PodDisruptionBudget moving: will be taken over',
      );
      expect(dry.stdout).toContain('Ingress moving-9: is not in the release');
      expect(JSON.stringify(await kubectl.list(DEPLOYED_KINDS))).not.toContain(
        'throughline',
      );

      expect(await portal.cli('adopt', 'moving', 'dev')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(
          'Adopted ServiceAccount moving, Deployment moving, Service moving, Ingress moving',
        ),
      });
      const deployment = await kubectl.get('deployment', 'moving');
      expect(deployment.spec.replicas).toBe(3);
      expect(JSON.stringify(deployment.spec)).not.toMatch(/DROPPED|tcpSocket/);
      for (const { metadata } of await kubectl.list(
        'deployments,services,horizontalpodautoscalers',
      )) {
        expect(
          metadata.managedFields.map(({ manager }: any) => manager),
        ).not.toContain('python-requests');
      }

      const adopted = await uids();
      expect(adopted).toMatchObject(before);
      await kubectl.run('delete', APPLICATIONS, 'moving');
      // The garbage collector has done its work once the canary, which still belonged to the Application, is gone.
      await waitFor(
        'the canary to go',
        async () =>
          !(await kubectl.names('configmaps')).includes(
            'ConfigMap/moving-canary',
          ),
        { timeoutMs: 90_000 },
      );
      expect(await uids()).toEqual(adopted);
      const events = (await portal.api.listEvents('moving')).items.map(
        ({ message }) => message,
      );
      expect(events).toContainEqual(
        expect.stringMatching(
          /^In Deployment .*ownerReferences.*python-requests/,
        ),
      );
      expect(events.filter(message => !message.startsWith('In '))).toEqual([]);
    },
  );

  it.concurrent(
    'can be undone: once the daemon has replaced the objects, a decommission leaves them',
    async () => {
      const kubectl = kubectlIn(portal.namespace('returning', 'dev'));
      await portal.addApp('returning', {
        'context.yaml': context('returning'),
        'fiaas.yml': 'version: 3\nimage: registry.example.com/app:1\n',
      });
      await portal.rollout('returning', 'dev', 1);
      await portal.cli('pause', 'returning', 'dev');
      await kubectl.run(
        'label',
        'deployment/returning',
        'service/returning',
        'throughline.dev/app-',
        'throughline.dev/stage-',
      );

      expect(
        await portal.cli('decommission', 'returning', 'dev'),
      ).toMatchObject({ code: 0 });
      expect(await kubectl.names(DEPLOYED_KINDS)).toEqual([
        'Deployment/returning',
        'Service/returning',
      ]);
    },
  );

  it.concurrent(
    "is refused without the caller's own right to change the objects",
    async () => {
      const namespace = portal.namespace('denied', 'dev');
      const kubectl = kubectlIn(namespace);
      await kubectl.run('create', 'namespace', namespace);
      await kubectl.apply(application('denied', 'old'));
      await leaveAsFiaas(kubectl, 'denied');
      await portal.addApp('denied', {
        'context.yaml': context('denied'),
        'fiaas.yml': 'version: 3\nimage: registry.example.com/app:1\n',
      });
      await portal.rollout('denied', 'dev', 1);

      const { code, stderr } = await portal.cli(
        'adopt',
        'denied',
        'dev',
        '--kubeconfig',
        await portal.readOnlyKubeconfig(),
      );
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/cannot replace Deployment denied.*forbidden/),
      ]);
      expect(JSON.stringify(await kubectl.list(DEPLOYED_KINDS))).not.toContain(
        'throughline',
      );
    },
  );
});

it('stamps a deployment id on objects in FIAAS style, and a new one only on what changes', async () => {
  const kubectl = kubectlIn(portal.namespace('stamped', 'dev'));
  const idOf = async () =>
    (await kubectl.get('deployment', 'stamped')).spec.template.metadata.labels[
      'fiaas/deployment_id'
    ];
  await portal.addApp('stamped', {
    'context.yaml': context('stamped'),
    'fiaas.yml': 'version: 2\n',
  });
  await portal.api.createRelease('stamped', {
    images: { stamped: 'registry.example.com/app:1' },
  });
  const first = await portal.rollout('stamped', 'dev', 1);
  await portal.api.createRelease('stamped', { metadata: { only: 'metadata' } });
  await portal.rollout('stamped', 'dev', 2);
  expect(await idOf()).toBe(first.id);
});
