import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installCrd } from './harness/cluster';
import { context, holdUntil, plain, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

/** What the operator changes before a restart. */
let later: object = { tasks: { allowedServiceAccounts: ['veteran'] } };

const portal = new TestPortal({
  components: ['service-accounts'],
  config: self => ({
    throughline: {
      discovery: { quietPeriod: { milliseconds: 200 } },
      sharedChecks: [task('ours', 'true'), task('theirs', 'true')],
      pipelines: {
        watched: {
          stages: [
            self.stage('seen', { driver: 'observe', createNamespace: false }),
          ],
        },
        accounts: {
          stages: [
            self.stage('own', {
              platform: { serviceAccounts: { perWorkload: true } },
            }),
          ],
        },
        live: {
          stages: [
            self.stage('prod', {
              namespace: self.namespace('{{ app }}', 'live'),
            }),
          ],
        },
      },
      ...later,
    },
  }),
});
const { api } = portal;

beforeAll(async () => {
  await installCrd(
    'lifecycle.keptn.sh/v1',
    'KeptnAppContext',
    'keptnappcontexts',
  );
  await portal.start();
}, 200_000);
afterAll(() => portal.stop());
jest.setTimeout(180_000);

const one = (tag = '1') => spec(tag, { replicas: { minimum: 1, maximum: 1 } });
const release = (app: string, tag: string, workload = 'api') =>
  api.createRelease(app, {
    images: { [workload]: `registry.example.com/app:${tag}` },
  });
const keptn = (kind: string, name: string, body: object) => ({
  apiVersion: 'lifecycle.keptn.sh/v1',
  kind,
  metadata: { name },
  spec: body,
});
const KEPTN_ENABLED = {
  annotations: { 'keptn.sh/lifecycle-toolkit': 'enabled' },
};
const statesOfChecks = async (app: string, stage: string) => {
  const { id } = await portal.nth(app, stage, 1);
  const { checks } = await api.getRollout(app, id);
  return Object.fromEntries(checks.map(({ name, state }) => [name, state]));
};

/** An app with one workload, which is named after a service account that exists. */
async function addBorrower(app: string) {
  const kubectl = await portal.enter(app, 'own');
  await kubectl.run('create', 'serviceaccount', app);
  await portal.addApp(app, {
    'context.yaml': context(app, { pipeline: 'accounts' }),
    [`${app}.yaml`]: one(),
  });
  return kubectl;
}

describe('with default settings', () => {
  it.concurrent("a workload's name gives it no account of others", async () => {
    const kubectl = await addBorrower('deployer');
    expect(await portal.nth('deployer', 'own', 1)).toMatchObject({
      state: 'Failed',
      reason: expect.stringContaining('workload deployer may not run as it'),
    });
    expect(await kubectl.list('deployments')).toEqual([]);
  });

  it.concurrent(
    '"not prod" does not allow removing an app that is in prod',
    async () => {
      await portal.addApp(
        'kept',
        {
          'context.yaml': context('kept', { pipeline: 'live' }),
          'api.yaml': one(),
        },
        { owner: 'payments' },
      );
      await portal.nth('kept', 'prod', 1);
      const guest = await fetch(`${portal.url}/api/auth/guest/refresh`);
      const owner = portal.clientWith(
        (await guest.json()).backstageIdentity.token,
      );
      await expect(owner.decommissionApp('kept')).rejects.toMatchObject({
        statusCode: 403,
        cause: { message: expect.stringContaining('give away kept in prod') },
      });
    },
  );

  it.concurrent(
    "a slip in a workload's list of checks fails its rollout",
    async () => {
      await (
        await portal.enter('slip', 'seen')
      ).apply(
        plain('slip', 'api', '1', {
          annotations: {
            'throughline.dev/pre-deployment-tasks': 'ours theirs',
          },
        }),
      );
      expect(await portal.nth('slip', 'seen', 1)).toMatchObject({
        state: 'Failed',
        reason: expect.stringContaining('"ours theirs"'),
      });
    },
  );

  it.concurrent(
    "a discovered app's checks run unless Keptn will run them",
    async () => {
      await (
        await portal.enter('found', 'seen', KEPTN_ENABLED)
      ).apply(
        plain('found', 'api', '1', {
          onPods: {
            'keptn.sh/pre-deployment-tasks': 'theirs',
            'throughline.dev/post-deployment-tasks': 'ours',
          },
        }),
      );
      expect(await statesOfChecks('found', 'seen')).toEqual({
        theirs: 'Skipped',
        ours: 'Succeeded',
      });
    },
  );

  it.concurrent(
    "checks in Keptn's format run unless the cluster has them too",
    async () => {
      const kubectl = await portal.enter('moved', 'dev', KEPTN_ENABLED);
      await kubectl.apply(
        keptn('KeptnAppContext', 'moved', {
          preDeploymentTasks: ['in-cluster'],
        }),
      );
      const names = ['in-cluster', 'in-repo', 'on-pods', 'in-spec'];
      await portal.addApp('moved', {
        'context.yaml': [
          context('moved', { preDeploymentTasks: ['in-cluster', 'in-repo'] }),
          ...names.map(name =>
            keptn('KeptnTaskDefinition', name, {
              container: { name, image: 'busybox:1.37', command: ['true'] },
            }),
          ),
        ],
        'api.yaml': {
          ...one(),
          context: { postDeploymentTasks: ['on-pods', 'in-spec'] },
          annotations: { pod: { 'keptn.sh/post-deployment-tasks': 'on-pods' } },
        },
      });
      expect(await statesOfChecks('moved', 'dev')).toEqual({
        'in-cluster': 'Skipped',
        'in-repo': 'Succeeded',
        'on-pods': 'Skipped',
        'in-spec': 'Succeeded',
      });
    },
  );
});

describe('once the settings have become stricter', () => {
  const go = join(portal.dir, 'go');
  const isPaused = ({ reason }: { reason: string }) =>
    reason.includes('paused');
  const isFrozen = ({ reason }: { reason: string }) =>
    reason.includes('Frozen');

  beforeAll(async () => {
    const pausedBeforeItsStart = async (app: string) => {
      await portal.addApp(app, {
        'context.yaml': context(app),
        'api.yaml': one(),
      });
      await portal.nth(app, 'dev', 1);
      await api.pause(app, 'dev', {});
      await release(app, '2');
      await portal.nth(app, 'dev', 2, isPaused);
    };
    const inItsPreTask = async (app: string) => {
      await portal.addApp(app, {
        'context.yaml': [
          context(app, { preDeploymentTasks: ['hold'] }),
          task('hold', holdUntil(go)),
        ],
        'api.yaml': one(),
      });
      await portal.nth(app, 'dev', 1, ({ state }) => state === 'Running');
    };
    await Promise.all([
      addBorrower('veteran').then(() => portal.nth('veteran', 'own', 1)),
      pausedBeforeItsStart('held'),
      ...['midway', 'underway'].map(inItsPreTask),
    ]);
    await api.pause('midway', 'dev', {});

    await portal.stop();
    const freezes = [
      { from: '2020-01-01', until: '2999-01-01', timeZone: 'UTC' },
    ];
    const frozen = { stages: { dev: { freezes } } };
    later = {
      apps: { held: frozen, midway: frozen, underway: frozen },
    };
    await portal.start();
    writeFileSync(go, '');
    for (const app of ['held', 'midway']) await api.resume(app, 'dev');
  }, 240_000);

  it('a workload keeps the account that it runs as', async () => {
    await release('veteran', '2', 'veteran');
    expect((await portal.nth('veteran', 'own', 2)).state).toBe('Succeeded');
  });

  it('a rollout that a pause has held waits out a freeze, and a hotfix passes it', async () => {
    expect((await portal.nth('held', 'dev', 2, isFrozen)).state).toBe(
      'Pending',
    );
    await api.bypass('held', 'dev', { reason: 'INC-1' });
    expect(await portal.nth('held', 'dev', 3)).toMatchObject({
      state: 'Succeeded',
      decision: { kind: 'bypass' },
    });
  });

  it('one that was paused before its first write waits too', async () => {
    await portal.nth('midway', 'dev', 1, isFrozen);
    expect(
      await (await portal.enter('midway', 'dev')).list('deployments'),
    ).toEqual([]);
  });

  it('one that nothing has held goes on', async () => {
    expect((await portal.nth('underway', 'dev', 1)).state).toBe('Succeeded');
  });
});
