import { clusterConfig, grantAccess, rightsOf } from '@throughline/demo';
import { freePort, waitFor } from '@throughline/local-stack';
import { KUBECONFIG } from './harness/cluster';
import { Collector } from './harness/collector';
import { TestPortal } from './harness/portal';

const collector = new Collector();
const portal: TestPortal = new TestPortal({
  config: async ({ id }) => {
    await portal.enter('narrow', 'dev');
    const local = clusterConfig(KUBECONFIG, 'local', 'unused');
    const tokens = {
      local: await grantAccess(KUBECONFIG, `${id}-whole`, rightsOf()),
      narrow: await grantAccess(
        KUBECONFIG,
        `${id}-narrow`,
        rightsOf(),
        portal.namespace('narrow', 'dev'),
      ),
      admin: await grantAccess(KUBECONFIG, `${id}-admin`, 'cluster-admin'),
      expired: 'no-longer-valid',
      down: 'unused',
    };
    const down = `https://127.0.0.1:${await freePort()}`;
    const on = (cluster: string, name = 'dev') =>
      portal.stage(name, { cluster, createNamespace: false });
    return {
      kubernetes: {
        clusterLocatorMethods: [
          {
            type: 'config',
            clusters: Object.keys(tokens).map(name => ({
              ...local,
              name,
              ...(name === 'down' && { url: down }),
            })),
          },
        ],
      },
      throughline: {
        clusters: Object.entries(tokens).map(([name, serviceAccountToken]) => ({
          name,
          serviceAccountToken,
        })),
        telemetry: { otlp: { endpoint: collector.url } },
        pipelines: {
          narrow: { stages: [on('narrow'), on('narrow', 'prod')] },
          others: {
            stages: ['admin', 'expired', 'down'].map(name => on(name, name)),
          },
        },
      },
    };
  },
});

const findings = async (area: string) =>
  (await portal.api.getDoctorReport()).findings.filter(
    finding => finding.area === area,
  );

beforeAll(async () => {
  await collector.start();
  await portal.start();
  await portal.enter('narrow', 'prod');
  await portal.addApp('narrow', {
    'api.yaml': { version: 3, image: 'api:1' },
    'context.yaml': {
      apiVersion: 'throughline.dev/v1',
      kind: 'AppContext',
      metadata: { name: 'narrow' },
      spec: { pipeline: 'narrow' },
    },
  });
  await portal.addApp('broken', {
    'api.yaml': { version: 3, replicas: { minimun: 1 } },
  });
  await waitFor(
    'a release',
    async () => (await portal.api.getStatus('narrow')).release,
  );
}, 240_000);
afterAll(async () => {
  await portal.stop();
  await collector.stop();
});

describe('throughline doctor', () => {
  it('says which clusters cannot be used, and why', async () => {
    const found = await findings('clusters');
    const of = (name: string) =>
      found.find(({ message }) => message.startsWith(`Cluster ${name} `));
    expect(of('local')).toMatchObject({
      status: 'ok',
      message: expect.stringMatching(/Kubernetes v1\.\d+/),
    });
    expect(of('expired')).toMatchObject({
      status: 'error',
      fix: expect.stringContaining('valid credential'),
    });
    expect(of('down')).toMatchObject({
      status: 'error',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  it('names the verbs, resource and namespace of a missing right, and warns of too many rights', async () => {
    const found = await findings('rights');
    const inCluster = (name: string) =>
      found.filter(({ message }) => message.startsWith(`In cluster ${name},`));
    expect(inCluster('local')).toMatchObject([{ status: 'ok' }]);
    expect(inCluster('admin')).toMatchObject([
      { status: 'warning', message: expect.stringContaining('anything') },
    ]);
    expect(inCluster('narrow')).toContainEqual(
      expect.objectContaining({
        status: 'error',
        missing: {
          cluster: 'narrow',
          verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
          group: 'apps',
          resource: 'deployments',
          namespaces: [portal.namespace('narrow', 'prod')],
        },
      }),
    );
    expect(JSON.stringify(found)).not.toContain(
      portal.namespace('narrow', 'dev'),
    );
  });

  it('is right about that: the app deploys where nothing is missing, and elsewhere its rollout names the right', async () => {
    expect(await portal.rollout('narrow', 'dev', 1)).toMatchObject({
      state: 'Succeeded',
    });
    const { reason } = await portal.rollout('narrow', 'prod', 1, rollout =>
      /cannot/.test(rollout.reason),
    );
    expect(reason).toMatch(
      new RegExp(
        `cannot (list|create) resource "deployments" .*"${portal.namespace('narrow', 'prod')}"`,
      ),
    );
  });

  it("shows a source's error with its fix", async () => {
    const [, trouble] = await waitFor('the source to be read', async () => {
      const found = await findings('sources');
      return found[1]?.status === 'error' ? found : undefined;
    });
    expect(trouble.message).toMatch(/^broken: .*api\.yaml: .*minimun/);
    expect(trouble.fix).toContain('minimum');
  });

  it('asks the collector', async () => {
    expect(await findings('collector')).toMatchObject([
      { status: 'ok', message: 'The collector takes spans.' },
    ]);
    collector.answer = () => 401;
    expect(await findings('collector')).toMatchObject([{ status: 'error' }]);
  });

  it('prints the versions, findings and fixes, and exits with 1 on an error', async () => {
    const { code, stdout, stderr } = await portal.cli('doctor');
    expect(code).toBe(1);
    expect(stdout).toMatch(/^Backend (\d+\.\d+\.\d+), command \1\n/);
    expect(stdout).toContain('Fix: Apply deploy/base');
    expect(stderr).toMatch(/There are \d+ errors/);
    expect(
      JSON.parse((await portal.cli('doctor', '--json')).stdout).findings,
    ).toContainEqual(expect.objectContaining({ area: 'config', status: 'ok' }));
  });

  it('tells a caller with no token nothing', async () => {
    expect((await fetch(`${portal.url}/api/throughline/doctor`)).status).toBe(
      401,
    );
  });
});
