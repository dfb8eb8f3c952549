import { clusterConfig, grantAccess, rightsOf } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DEPLOYED_KINDS, KUBECONFIG, kubectlIn } from './harness/cluster';
import { context, plain, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

// The cluster "narrow" is another credential for the one real control plane.
const portal: TestPortal = new TestPortal({
  async config({ id }) {
    const stage = (name: string, more: object = {}) => ({
      stages: [portal.stage(name, { namespaceAccess: undefined, ...more })],
    });
    await portal.enter('narrow', 'dev');
    const token = await grantAccess(
      KUBECONFIG,
      `${id}-narrow`,
      rightsOf(),
      portal.namespace('narrow', 'dev'),
    );
    return {
      kubernetes: {
        clusterLocatorMethods: [
          {
            type: 'config',
            clusters: ['local', 'narrow'].map(name =>
              clusterConfig(KUBECONFIG, name, token),
            ),
          },
        ],
      },
      throughline: {
        pipelines: {
          single: stage('dev'),
          early: stage('pre-dev'),
          teams: stage('dev', {
            namespace: portal.namespace('{{ owner }}', 'team'),
          }),
          gitops: stage('dev', {
            driver: 'argocd',
            argocd: { namespace: `${id}-argocd`, application: '{{ app }}' },
          }),
        },
        apps: { narrow: { stages: { dev: { cluster: 'narrow' } } } },
      },
    };
  },
});
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());
jest.setTimeout(120_000);

const admin = kubectlIn('default');
const dev = (app: string) => kubectlIn(portal.namespace(app, 'dev'));
const add = (app: string, more: object = {}) =>
  portal.addApp(app, {
    'context.yaml': context(app, more),
    'api.yaml': spec(),
  });
const stateOf = async (app: string, n: number, stage = 'dev') => {
  const { state, reason } = await portal.nth(app, stage, n);
  return state === 'Succeeded' ? state : reason;
};

/** Runs the kubectl command that a refusal gives, and retries. */
async function doAsTold(app: string, reason: string) {
  await admin.run(.../"kubectl ([^"]+)"/.exec(reason)![1].split(' '));
  await portal.api.retry(app, 'dev', {});
}

describe('a namespace', () => {
  it.concurrent(
    'of another team is not entered until it consents',
    async () => {
      const kubectl = await portal.enter('billing', 'dev');
      await kubectl.run(
        'create',
        'secret',
        'generic',
        'db',
        '--from-literal=PASSWORD=hunter2',
      );
      const container = {
        image: 'busybox:1.37',
        command: ['sh', '-c', 'echo $PASSWORD'],
        envFrom: [{ secretRef: { name: 'db' } }],
      };
      await portal.addApp('billing', {
        'context.yaml': [
          context('billing', { preDeploymentTasks: ['peek'] }),
          task('peek', '', { container }),
        ],
        'api.yaml': spec(),
      });
      const reason = await stateOf('billing', 1);
      expect(reason).toContain(
        'was not created for billing, and does not consent to billing:dev',
      );
      expect((await portal.api.getDoctorReport()).findings).toContainEqual(
        expect.objectContaining({
          message: expect.stringMatching(/^billing cannot enter dev/),
          fix: expect.stringContaining('kubectl annotate namespace'),
        }),
      );
      expect(await kubectl.names(`jobs,${DEPLOYED_KINDS}`)).toEqual([]);

      await doAsTold('billing', reason);
      const second = await portal.nth('billing', 'dev', 2);
      expect(await portal.checks('billing', second.id)).toMatchObject([
        { output: 'hunter2\n' },
      ]);
      // Events are sent in order, so the refused rollout's would be there by now.
      const events = await waitFor('the last Event', async () => {
        const ours = (await kubectl.list('events')).filter(
          ({ source }) => source.component === 'throughline',
        );
        return ours.some(event => event.reason === 'RolloutSucceeded') && ours;
      });
      expect(
        new Set(
          events.map(
            ({ metadata }) => metadata.annotations['throughline.dev/rollout'],
          ),
        ),
      ).toEqual(new Set([second.id]));
    },
  );

  it.concurrent(
    "is labelled when it is created, and no other app's name leads into it",
    async () => {
      await add('pay', { pipeline: 'early' });
      expect(await stateOf('pay', 1, 'pre-dev')).toBe('Succeeded');
      const { metadata } = await admin.get(
        'namespace',
        portal.namespace('pay', 'pre-dev'),
      );
      expect(metadata.labels).toMatchObject({ 'throughline.dev/app': 'pay' });

      await add('pay-pre');
      expect(await stateOf('pay-pre', 1)).toContain('belongs to pay.');
      expect(await portal.cli('adopt', 'pay-pre', 'dev')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('belongs to pay.'),
      });
    },
  );

  it.concurrent(
    'that is named for an owner goes to one of two apps that say so at once',
    async () => {
      const apps = ['left', 'right'];
      await Promise.all(apps.map(app => add(app, { pipeline: 'teams' })));
      const states = await Promise.all(apps.map(app => stateOf(app, 1)));
      const winner = apps[states.indexOf('Succeeded')];
      expect(states.filter(state => state !== 'Succeeded')).toEqual([
        expect.stringMatching(`belongs to .*${winner}\\.`),
      ]);
    },
  );

  it.concurrent(
    'that someone else has made again gets neither a repair nor a release',
    async () => {
      await add('remade');
      expect(await stateOf('remade', 1)).toBe('Succeeded');
      // Or the repair would create it first.
      await portal.api.pause('remade', 'dev', {});
      await admin.run('delete', 'namespace', portal.namespace('remade', 'dev'));
      await portal.enter('remade', 'dev');
      await portal.api.resume('remade', 'dev');
      await portal.events(
        'remade',
        /cannot be put back: .* was deleted and made again/,
      );
      portal.write('remade', { 'api.yaml': spec('2') });
      expect(await stateOf('remade', 2)).toContain(
        'was deleted and made again',
      );
      expect(await dev('remade').names(DEPLOYED_KINDS)).toEqual([]);
    },
  );

  it.concurrent(
    'that a decommissioned app left goes to the next of that name only when handed over',
    async () => {
      await add('heir');
      expect(await stateOf('heir', 1)).toBe('Succeeded');
      expect(await portal.cli('decommission', 'heir', '--yes')).toMatchObject({
        code: 0,
      });
      rmSync(join(portal.appsDir, 'heir'), { recursive: true });
      portal.write('other-team', {
        'context.yaml': context('heir'),
        'api.yaml': spec(),
      });
      portal.writeEntity('other-team', 'other-team', {
        annotations: { 'throughline.dev/app': 'heir' },
      });
      const reason = await stateOf('heir', 1);
      expect(reason).toContain(
        'holds what an earlier app named heir left there',
      );

      await doAsTold('heir', reason);
      expect(await stateOf('heir', 2)).toBe('Succeeded');
    },
  );

  it.concurrent(
    'consents also where Throughline has rights in it alone',
    async () => {
      await add('narrow');
      await doAsTold('narrow', await stateOf('narrow', 1));
      expect(await stateOf('narrow', 2)).toBe('Succeeded');
    },
  );

  it.concurrent(
    'shows nothing of its workloads to a stage that another tool deploys',
    async () => {
      const kubectl = await portal.enter('nosy', 'dev');
      await kubectl.apply(plain('nosy', 'api', 'secret'));
      await add('nosy', { pipeline: 'gitops' });
      expect(await stateOf('nosy', 1)).toContain(
        'does not consent to nosy:dev',
      );
      expect((await portal.api.getHealth('nosy')).stages).toMatchObject([
        {
          state: 'unknown',
          reason: expect.stringContaining('no claim'),
          workloads: [],
        },
      ]);
    },
  );

  it.concurrent(
    "is adopted with its objects, by the caller's own rights",
    async () => {
      const kubectl = await portal.enter('moving', 'dev');
      await kubectl.apply({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'api' },
        spec: { ports: [{ port: 81 }] },
      });
      await add('moving');
      await stateOf('moving', 1);
      const { objects } = await portal.api.getAdoption('moving', 'dev', {});
      expect(objects.flatMap(({ uid }) => uid ?? [])).toEqual([]);

      const dry = await portal.cli('adopt', 'moving', 'dev', '--dry-run');
      expect(dry.stdout).toMatch(
        /^Namespace .*: does not consent to moving:dev/,
      );
      expect(dry.stdout).toContain('Service api: will be taken over');
      expect(
        JSON.stringify(
          await admin.get('namespace', portal.namespace('moving', 'dev')),
        ),
      ).not.toContain('throughline.dev');

      expect(await portal.cli('adopt', 'moving', 'dev')).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/Adopted Namespace .*, Service api in/),
      });
    },
  );
});
