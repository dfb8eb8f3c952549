import { clusterConfig, grantAccess, rightsOf } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KUBECONFIG, kubectlIn, writeKubeconfig } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';
import { startTcpProxy } from './harness/tcpProxy';

// Each "cluster" is another way into the one real control plane.
let proxy: Awaited<ReturnType<typeof startTcpProxy>>;
let writer = '';
const portal: TestPortal = new TestPortal({
  async config({ id, dir }) {
    writer = await grantAccess(KUBECONFIG, `${id}-writer`, rightsOf());
    const reader = await grantAccess(KUBECONFIG, `${id}-reader`, 'view');
    const own = portal.namespace('narrow', 'dev');
    await kubectlIn(own).run('create', 'namespace', own);
    const narrow = await grantAccess(
      KUBECONFIG,
      `${id}-narrow`,
      rightsOf(),
      own,
    );
    const base: any = clusterConfig(KUBECONFIG, 'local', writer);
    proxy = await startTcpProxy(base.url);
    writeFileSync(join(dir, 'token'), 'expired');

    const names = [
      'flaky',
      'narrow',
      'readonly',
      'rotated',
      'supplied',
      'kubeconfig',
    ];
    return {
      kubernetes: {
        clusterLocatorMethods: [
          {
            type: 'config',
            clusters: [
              base,
              { ...base, name: 'flaky', url: proxy.url },
              { ...base, name: 'narrow', serviceAccountToken: narrow },
              { ...base, name: 'readonly', serviceAccountToken: reader },
              {
                ...base,
                name: 'rotated',
                authProvider: 'oidc',
                serviceAccountToken: undefined,
              },
            ],
          },
        ],
      },
      test: {
        clusters: [
          {
            name: 'supplied',
            url: base.url,
            caData: base.caData,
            authMetadata: {
              'kubernetes.io/auth-provider': 'vault',
              secret: writer,
            },
          },
        ],
      },
      throughline: {
        clusters: [
          { name: 'rotated', tokenFile: join(dir, 'token') },
          {
            name: 'kubeconfig',
            kubeconfig: writeKubeconfig(join(dir, 'kubeconfig'), writer),
          },
        ],
        apps: {
          ...Object.fromEntries(
            names.map(cluster => [cluster, { stages: { dev: { cluster } } }]),
          ),
          homeless: { stages: { dev: { createNamespace: false } } },
        },
      },
    };
  },
});
beforeAll(() => portal.start(), 200_000);
afterAll(async () => {
  await portal.stop();
  proxy.close();
});

const add = (app: string) =>
  portal.addApp(app, { 'context.yaml': context(app), 'api.yaml': spec() });

describe('clusters', () => {
  it.concurrent.each([
    ['narrow', 'rights in one namespace only'],
    ['supplied', 'a supplier and a strategy from the extension point'],
    ['kubeconfig', 'a kubeconfig'],
  ])('%s works with %s', async app => {
    await add(app);
    expect(await portal.rollout(app, 'dev', 1)).toMatchObject({
      state: 'Succeeded',
    });
  });

  it.concurrent(
    'name the verb, resource and namespace of a missing right',
    async () => {
      const namespace = portal.namespace('readonly', 'dev');
      await kubectlIn(namespace).run('create', 'namespace', namespace);
      await add('readonly');
      expect(await portal.rollout('readonly', 'dev', 1)).toMatchObject({
        state: 'Failed',
        reason: expect.stringMatching(
          new RegExp(`cannot patch resource "deployments".*"${namespace}"`),
        ),
      });
    },
  );

  it.concurrent('get a namespace only where the stage allows it', async () => {
    await add('homeless');
    expect((await portal.rollout('homeless', 'dev', 1)).reason).toMatch(
      /does not exist. Create it, or set createNamespace: true/,
    );
  });

  it.concurrent(
    'pick up a rotated write token without a restart, and never show one',
    async () => {
      await add('rotated');
      const waiting = await portal.rollout('rotated', 'dev', 1, ({ reason }) =>
        reason.includes('Unauthorized'),
      );
      expect(waiting.state).toBe('Pending');
      writeFileSync(join(portal.dir, 'token'), `${writer}\n`);
      expect((await portal.rollout('rotated', 'dev', 1)).state).toBe(
        'Succeeded',
      );
      expect(portal.log()).not.toContain(writer);
    },
  );

  it.concurrent(
    'that are cut off make their own rollouts wait, hold up no other, and catch up',
    async () => {
      const gate = join(portal.dir, 'gate');
      await portal.addApp('flaky', {
        'context.yaml': [
          context('flaky', { preDeploymentTasks: ['hold'] }),
          task('hold', holdUntil(gate)),
        ],
        'api.yaml': spec(),
      });
      await waitFor('the task to run', () => existsSync(`${gate}.runs`));
      proxy.cut();
      writeFileSync(gate, '');
      expect(
        (
          await portal.rollout('flaky', 'dev', 1, ({ reason }) =>
            reason.includes('waiting for cluster flaky'),
          )
        ).state,
      ).toBe('Running');

      await add('elsewhere');
      expect((await portal.rollout('elsewhere', 'dev', 1)).state).toBe(
        'Succeeded',
      );
      proxy.mend();
      expect((await portal.rollout('flaky', 'dev', 1)).state).toBe('Succeeded');
      expect(
        await kubectlIn(portal.namespace('flaky', 'dev')).list('jobs'),
      ).toHaveLength(1);
    },
  );
});
