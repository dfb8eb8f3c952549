import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal = new TestPortal();
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

const dev = (app: string) => kubectlIn(portal.namespace(app, 'dev'));
const carrier = (object: any) =>
  object.metadata.annotations['tracing.k8s.io/traceparent'];
const writesBy = (object: any) =>
  object.metadata.managedFields.find(
    (entry: any) => entry.manager === 'throughline',
  );
const checksOf = async (app: string, id: string) =>
  (await portal.api.getRollout(app, id)).checks.map(
    check => `${check.workload ?? 'app'}/${check.name}: ${check.state}`,
  );

describe('applying a release', () => {
  it.concurrent(
    'writes only the workload that changed, and skips the checks of the other',
    async () => {
      const checked = { context: { postDeploymentTasks: ['smoke'] } };
      await portal.addApp('pair', {
        'context.yaml': [context('pair'), task('smoke', 'true')],
        'api.yaml': spec('1', checked),
        'web.yaml': spec('1', {
          ...checked,
          resources: { requests: { cpu: 0.25 }, limits: { memory: '1024Mi' } },
        }),
      });
      const first = await portal.rollout('pair', 'dev', 1);
      const before = await dev('pair').get('deployment', 'web');

      await portal.api.createRelease('pair', {
        images: { api: 'registry.example.com/app:2' },
        metadata: { ticket: '7' },
      });
      const second = await portal.rollout('pair', 'dev', 2);

      expect(second.state).toBe('Succeeded');
      expect(await checksOf('pair', second.id)).toEqual([
        'api/smoke: Succeeded',
        'web/smoke: Skipped',
      ]);
      const web = await dev('pair').get('deployment', 'web');
      expect(web.metadata.generation).toBe(before.metadata.generation);
      expect(writesBy(web)).toEqual(writesBy(before));
      expect(carrier(web)).toContain(first.traceId);
      expect(
        carrier((await dev('pair').get('deployment', 'api')).spec.template),
      ).toContain(second.traceId);
    },
  );

  it.concurrent(
    'runs the checks of an unchanged workload that has never passed them',
    async () => {
      await portal.addApp('unproven', {
        'context.yaml': [context('unproven'), task('smoke', 'exit 1')],
        'api.yaml': spec('1', { context: { postDeploymentTasks: ['smoke'] } }),
      });
      expect((await portal.rollout('unproven', 'dev', 1)).state).toBe('Failed');
      await portal.api.createRelease('unproven', {
        metadata: { try: 'again' },
      });
      expect(await portal.rollout('unproven', 'dev', 2)).toMatchObject({
        state: 'Failed',
        reason: expect.stringContaining('smoke of api failed'),
      });
    },
  );

  it.concurrent(
    'restarts no pod for a change outside the pod template',
    async () => {
      await portal.addApp('scaled', {
        'context.yaml': context('scaled'),
        'api.yaml': spec(),
      });
      const first = await portal.rollout('scaled', 'dev', 1);
      portal.write('scaled', {
        'api.yaml': spec('1', { replicas: { minimum: 3, maximum: 3 } }),
      });
      const second = await portal.rollout('scaled', 'dev', 2);

      const deployment = await dev('scaled').get('deployment', 'api');
      expect(deployment.status.availableReplicas).toBe(3);
      expect(carrier(deployment)).toContain(second.traceId);
      expect(carrier(deployment.spec.template)).toContain(first.traceId);
      expect(await dev('scaled').list('replicasets')).toHaveLength(1);
    },
  );

  it.concurrent(
    "leaves an autoscaler's count alone, and sets the count once the autoscaler is dropped",
    async () => {
      const autoscaled = { replicas: { minimum: 2, maximum: 9 } };
      await portal.addApp('elastic', {
        'context.yaml': context('elastic'),
        'api.yaml': spec('1', autoscaled),
      });
      await portal.rollout('elastic', 'dev', 1);
      // No autoscaler runs here; it would use the same subresource.
      await dev('elastic').run('scale', 'deployment/api', '--replicas=5');

      portal.write('elastic', { 'api.yaml': spec('2', autoscaled) });
      expect((await portal.rollout('elastic', 'dev', 2)).state).toBe(
        'Succeeded',
      );
      expect(
        (await dev('elastic').get('deployment', 'api')).spec.replicas,
      ).toBe(5);

      portal.write('elastic', { 'api.yaml': spec('2') });
      expect((await portal.rollout('elastic', 'dev', 3)).state).toBe(
        'Succeeded',
      );
      expect(
        (await dev('elastic').get('deployment', 'api')).spec.replicas,
      ).toBe(2);
      expect(await dev('elastic').list('horizontalpodautoscalers')).toEqual([]);
    },
  );

  it.concurrent(
    'removes the fields, objects and workloads that the specs dropped, and nothing else',
    async () => {
      await portal.addApp('shrinking', {
        'context.yaml': context('shrinking'),
        'api.yaml': spec('1', {
          env: { OLD: 'x' },
          ingress: [{ host: 'shrinking.example.com' }],
        }),
        'web.yaml': spec(),
      });
      await portal.rollout('shrinking', 'dev', 1);
      expect(await dev('shrinking').names('ingresses')).toEqual([
        'Ingress/api',
      ]);
      await dev('shrinking').run(
        'create',
        'service',
        'clusterip',
        'theirs',
        '--tcp=80',
      );

      rmSync(join(portal.appsDir, 'shrinking/.throughline/web.yaml'));
      portal.write('shrinking', {
        'context.yaml': context('shrinking', { removed: ['web'] }),
        'api.yaml': spec('1', { replicas: { minimum: 1, maximum: 1 } }),
      });
      expect((await portal.rollout('shrinking', 'dev', 2)).state).toBe(
        'Succeeded',
      );

      expect(await dev('shrinking').names(DEPLOYED_KINDS)).toEqual([
        'Deployment/api',
        'Service/api',
        'Service/theirs',
      ]);
      const { env } = (await dev('shrinking').get('deployment', 'api')).spec
        .template.spec.containers[0];
      expect(env.map(({ name }: any) => name)).not.toContain('OLD');
    },
  );

  it.concurrent(
    "waits for someone else's object that is being deleted, and then creates its own",
    async () => {
      const kubectl = dev('lingering');
      await kubectl.run(
        'create',
        'namespace',
        portal.namespace('lingering', 'dev'),
      );
      const metadata = {
        name: 'api',
        finalizers: ['example.com/hold'],
        annotations: { 'throughline.dev/authorized-stage': 'lingering:dev' },
      };
      await kubectl.apply({
        apiVersion: 'v1',
        kind: 'Service',
        metadata,
        spec: { ports: [{ port: 1 }] },
      });
      await kubectl.run('delete', 'service', 'api', '--wait=false');
      await portal.addApp('lingering', {
        'context.yaml': context('lingering'),
        'api.yaml': spec(),
      });
      await portal.rollout('lingering', 'dev', 1, ({ reason }) =>
        reason.includes('old Service api'),
      );
      await kubectl.run('rollout', 'status', 'deployment/api');
      await kubectl.run(
        'patch',
        'service',
        'api',
        '--type=merge',
        '--patch={"metadata":{"finalizers":null}}',
      );
      expect((await portal.rollout('lingering', 'dev', 1)).state).toBe(
        'Succeeded',
      );
    },
  );
});

describe("someone else's objects", () => {
  const theirs = (annotations = {}) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api', annotations },
    spec: {
      selector: { matchLabels: { app: 'api' } },
      template: {
        metadata: { labels: { app: 'api' } },
        spec: {
          containers: [
            {
              name: 'api',
              image: 'theirs:1',
              env: [{ name: 'THEIRS', value: '1' }],
              livenessProbe: { tcpSocket: { port: 80 } },
            },
          ],
        },
      },
    },
  });

  it.concurrent(
    'are left alone until they name the stage, and are then taken over whole',
    async () => {
      const kubectl = dev('guest');
      await kubectl.run(
        'create',
        'namespace',
        portal.namespace('guest', 'dev'),
      );
      await kubectl.apply(theirs());
      await portal.addApp('guest', {
        'context.yaml': context('guest'),
        'api.yaml': spec(),
      });
      const retry = async () => {
        const { rollout } = await portal.api.requestPromotion('guest', 'dev');
        return portal.rollout(
          'guest',
          'dev',
          1,
          (seen: any) => seen.id === rollout?.id && seen.finishedAt,
        );
      };

      expect((await portal.rollout('guest', 'dev', 1)).reason).toMatch(
        /Deployment api .* was not created by this stage.*authorized-stage=guest:dev/,
      );
      await kubectl.apply(
        theirs({ 'throughline.dev/authorized-stage': 'guest:dev,guest:*' }),
      );
      expect((await retry()).reason).toContain('"guest:*"');
      expect(await kubectl.names(DEPLOYED_KINDS)).toEqual(['Deployment/api']);
      const untouched = await kubectl.get('deployment', 'api');
      expect(untouched.spec.template.spec.containers[0].image).toBe('theirs:1');

      await kubectl.apply(
        theirs({ 'throughline.dev/authorized-stage': 'other:prod, guest:dev' }),
      );
      expect((await retry()).state).toBe('Succeeded');
      const taken = await kubectl.get('deployment', 'api');
      const [container] = taken.spec.template.spec.containers;
      expect(taken.metadata.uid).toBe(untouched.metadata.uid);
      expect(container.livenessProbe).not.toHaveProperty('tcpSocket');
      expect(container.env.map(({ name }: any) => name)).not.toContain(
        'THEIRS',
      );
    },
  );

  it.concurrent(
    'stay theirs when the cluster refuses the takeover',
    async () => {
      const kubectl = dev('fixed');
      await kubectl.run(
        'create',
        'namespace',
        portal.namespace('fixed', 'dev'),
      );
      const deployment = theirs({
        'throughline.dev/authorized-stage': 'fixed:dev',
      });
      deployment.spec.selector.matchLabels.app = 'other';
      deployment.spec.template.metadata.labels.app = 'other';
      await kubectl.apply(deployment);
      await portal.addApp('fixed', {
        'context.yaml': context('fixed'),
        'api.yaml': spec(),
      });

      expect((await portal.rollout('fixed', 'dev', 1)).reason).toContain(
        'field is immutable',
      );
      const managers = await kubectl.run(
        'get',
        'deployment/api',
        '--show-managed-fields',
        '--output=jsonpath={.metadata.managedFields[*].manager}',
      );
      expect(managers).toContain('kubectl');
      expect(managers).not.toContain('throughline');
    },
  );
});
