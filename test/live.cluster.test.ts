import { SIGNAL_CHANNEL } from '@throughline/backstage-plugin-common';
import { clusterConfig, grantAccess, rightsOf } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { once } from 'node:events';
import { KUBECONFIG } from './harness/cluster';
import { context, plain, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';
import { startTcpProxy } from './harness/tcpProxy';

const CI_TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
let proxy: Awaited<ReturnType<typeof startTcpProxy>>;
const portal: TestPortal = new TestPortal({
  async config() {
    const token = await grantAccess(KUBECONFIG, `${portal.id}-far`, rightsOf());
    const local = clusterConfig(KUBECONFIG, 'local', token)!;
    proxy = await startTcpProxy(local.url);
    return {
      test: { live: true },
      kubernetes: {
        clusterLocatorMethods: [
          {
            type: 'config',
            clusters: [local, { ...local, name: 'far', url: proxy.url }],
          },
        ],
      },
      throughline: {
        discovery: { quietPeriod: { milliseconds: 200 } },
        telemetry: { traceUrl: 'https://traces.example.com/{{ traceId }}' },
        pipelines: {
          split: {
            stages: [
              portal.stage('near'),
              portal.stage('far', { cluster: 'far' }),
            ],
          },
          approved: {
            owners: ['payments'],
            stages: [
              portal.stage('dev'),
              portal.stage('hardening', {
                after: ['dev'],
                approvals: { groups: ['sre'] },
              }),
            ],
          },
          watched: {
            stages: [
              portal.stage('seen', {
                driver: 'observe',
                createNamespace: false,
              }),
            ],
          },
        },
      },
    };
  },
});
const { api } = portal;
const tokens: Record<string, string> = {};
const signals: any[] = [];
const changes = () => signals.at(-1)?.message.count;
let socket: WebSocket;

const addApp = (
  app: string,
  more = {},
  documents: object[] = [],
  owner = 'payments',
) =>
  portal.addApp(
    app,
    { 'context.yaml': [context(app, more), ...documents], 'api.yaml': spec() },
    { owner },
  );
const healthOf = async (app: string) =>
  Object.fromEntries(
    (await api.getHealth(app)).stages.map(stage => [stage.name, stage]),
  );
/** Asks again only when a signal has come, as a page does. */
async function signalled(app: string, stage: string, state: string) {
  let seen = changes();
  return waitFor(`a signal after which ${stage} is ${state}`, async () => {
    if (changes() === seen) return undefined;
    seen = changes();
    const health = (await healthOf(app))[stage];
    if (health.state !== state) throw new Error(JSON.stringify(health));
    return health;
  });
}
async function notificationsOf(user: string, about: string) {
  const response = await fetch(
    `${portal.url}/api/notifications/notifications`,
    { headers: { authorization: `Bearer ${tokens[user]}` } },
  );
  return (await response.json()).notifications
    .map(({ payload }: any) => payload)
    .filter(({ title }: any) => title.startsWith(about));
}

beforeAll(async () => {
  portal.writeOrg(
    {
      developer: ['payments'],
      approver: ['payments', 'sre'],
      stranger: ['search'],
    },
    { sre: undefined, search: undefined },
  );
  await portal.start();
  for (const user of ['developer', 'approver', 'stranger'])
    tokens[user] = await portal.signIn(user);
  socket = new WebSocket(
    `${portal.url.replace('http', 'ws')}/api/signals`,
    tokens.stranger,
  );
  await once(socket, 'open');
  socket.onmessage = ({ data }) => signals.push(JSON.parse(data));
  socket.send(JSON.stringify({ action: 'subscribe', channel: SIGNAL_CHANNEL }));
}, 200_000);
afterAll(async () => {
  socket?.close();
  await portal.stop();
  await proxy?.close();
});

it('marks only the stages of a cluster that cannot be reached, and signals both changes', async () => {
  await addApp('wide', { pipeline: 'split' });
  await Promise.all(
    ['near', 'far'].map(stage => portal.rollout('wide', stage, 1)),
  );
  expect((await healthOf('wide')).far).toMatchObject({
    state: 'healthy',
    workloads: [{ name: 'api', available: 2, wanted: 2 }],
  });

  const lost = signalled('wide', 'far', 'unreachable');
  proxy.cut();
  expect((await lost).reason).toMatch(/^Cluster far cannot be reached/);
  expect((await healthOf('wide')).near.state).toBe('healthy');
  expect(
    (await api.getStatus('wide')).stages.find(({ name }) => name === 'far'),
  ).toMatchObject({
    health: { state: 'unreachable', seenAt: expect.any(String) },
    runningRelease: 1,
    running: [{ workload: 'api', ready: 2 }],
  });
  expect((await api.listApps({ state: 'unreachable' })).total).toBe(1);
  const back = signalled('wide', 'far', 'healthy');
  proxy.mend();
  await back;
});

it('sees a workload go bad long after its rollout, whoever deployed it', async () => {
  await api.pause('wide', 'near');
  await healthOf('wide');
  const crashed = signalled('wide', 'near', 'degraded');
  await (
    await portal.enter('wide', 'near')
  ).run('set', 'image', 'deployment/api', '*=registry.example.com/app:missing');
  expect((await crashed).reason).toMatch(/^api: pod .* pull/);

  const kubectl = await portal.enter('loose', 'seen');
  await kubectl.apply(plain('loose', 'web', '1'));
  await portal.nth('loose', 'seen', 1);
  expect((await healthOf('loose')).seen).toMatchObject({
    state: 'healthy',
    reason: '2 of 2 pods ready',
  });
  const gone = signalled('loose', 'seen', 'degraded');
  await kubectl.run('delete', 'deployment/web');
  expect((await gone).reason).toBe('web: it is not in the cluster');
});

it('tells the owner of a failure, and the approvers of a wait, once', async () => {
  await addApp('broken', { preDeploymentTasks: ['fail'] }, [
    task('fail', 'exit 3', { retries: 0 }),
  ]);
  await addApp('gated', { pipeline: 'approved' });
  const failed = await portal.rollout('broken', 'dev', 1);
  await waitFor(
    'a notification',
    async () => (await notificationsOf('approver', 'gated')).length > 0,
  );
  await api.requestPromotion('gated', 'hardening');

  await api.createRelease('gated', { metadata: { n: '2' } });
  await waitFor(
    'a second one',
    async () =>
      (await notificationsOf('developer', 'gated: release 2')).length > 0,
  );
  expect(await notificationsOf('approver', 'gated: release 1')).toMatchObject([
    { title: 'gated: release 1 needs approval for hardening' },
  ]);
  expect(await notificationsOf('developer', 'broken')).toMatchObject([
    {
      title: 'broken: release 1 failed in dev',
      description: failed.reason,
      link: expect.stringContaining(
        `/catalog/default/component/broken/deployments?rollout=${failed.id}`,
      ),
    },
  ]);
  expect(await notificationsOf('stranger', '')).toEqual([]);
});

it('lists the approvals that wait for me, and says why the others do not', async () => {
  const mine = (user: string) =>
    portal.clientWith(tokens[user]).listApprovals({ mine: true });
  expect((await mine('approver')).items).toMatchObject(
    [1, 2].map(release => ({
      app: 'gated',
      stage: 'hardening',
      pending: { release },
      count: 1,
    })),
  );
  expect(await mine('developer')).toEqual({ items: [], total: 0 });
  expect(
    (await portal.clientWith(tokens.developer).listApprovals({ app: 'gated' }))
      .items[0].obstacle,
  ).toMatch(/^Only members of group:default\/sre/);
});

it('filters and counts the fleet', async () => {
  await addApp('other', {}, [], 'search');
  await portal.rollout('other', 'dev', 1);
  const names = async (query: object) =>
    (await api.listApps(query)).items.map(({ app }) => app);
  expect(await names({ state: 'failed' })).toEqual(['broken']);
  expect(await names({ state: 'waiting' })).toEqual(['gated']);
  expect(await names({ owner: 'group:default/Search' })).toEqual(['other']);
  expect(await names({ hasEntity: false })).toEqual(['loose']);
  expect(await names({ q: 'OKE' })).toEqual(['broken']);
  expect(await api.listApps({ limit: 2, cursor: 'broken' })).toMatchObject({
    items: [
      {
        app: 'gated',
        waiting: [{ stage: 'hardening', release: 2, waitingFor: ['approval'] }],
      },
      { app: 'loose', discovered: true },
    ],
    nextCursor: 'loose',
    total: 5,
  });
  expect(await api.getFleet({ owner: 'group:default/payments' })).toMatchObject(
    {
      apps: 3,
      owners: [{ apps: 3 }, { owner: 'group:default/search', apps: 1 }],
      stages: [
        { name: 'dev', apps: 2 },
        { name: 'far' },
        { name: 'near' },
        { name: 'hardening', apps: 1 },
      ],
    },
  );
  expect((await api.getFleetDora()).stages[0]).toMatchObject({
    name: 'dev',
    deployments: 3,
    failures: 0,
  });
});

it('pages through the releases that a search finds, and links one to its CI run', async () => {
  await api.createRelease('other', {
    images: { api: 'registry.example.com/app:Winter' },
    traceparent: `00-${CI_TRACE}-00f067aa0ba902b7-01`,
  });
  const { id } = await portal.rollout('other', 'dev', 2);
  await api.createRelease('other', {
    images: { api: 'registry.example.com/app:spring' },
  });
  expect(
    (await api.listReleases('other', { q: 'app:winter' })).items,
  ).toMatchObject([{ release: { id: 2 } }]);
  expect(
    await api.listReleases('other', {
      q: 'example.com',
      limit: 1,
      cursor: '3',
    }),
  ).toMatchObject({
    items: [{ release: { id: 2 }, rollouts: [{ id }] }],
    nextCursor: '2',
  });
  expect(
    (await api.getTrace('other', id)).rollouts[0].spans[0].links,
  ).toMatchObject([
    { kind: 'ci', traceUrl: `https://traces.example.com/${CI_TRACE}` },
  ]);
});

it('has told a listener from another team nothing but that something changed', () => {
  expect(changes()).toBeGreaterThan(5);
  for (const signal of signals)
    expect(signal).toEqual({
      channel: SIGNAL_CHANNEL,
      message: {
        process: expect.stringMatching(/^[\da-f-]{36}$/),
        count: expect.any(Number),
      },
    });
});
