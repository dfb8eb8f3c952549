import { waitFor } from '@throughline/local-stack';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { kubectlIn } from './harness/cluster';
import { context, plain } from './harness/documents';
import { TestPortal } from './harness/portal';

// A stand-in for the two outside systems of harness/acmeModule.ts. An order is shipped by the real kubectl.
const tickets = new Map<string, string>();
const orders = new Map<string, any>();
const acme = createServer(async (request, response) => {
  const [, what, name, id] = request.url!.split('/');
  if (request.method === 'PUT' && !orders.has(id))
    orders.set(id, {
      ...((await json(request)) as {}),
      app: name,
      state: 'queued',
    });
  const order = orders.get(id);
  if (request.method === 'DELETE' && order.state === 'queued')
    order.state = 'cancelling';
  const state =
    what === 'tickets' ? (tickets.get(name) ?? 'open') : order.state;
  response.end(JSON.stringify({ state }));
});
const ordersOf = (app: string) =>
  [...orders.values()].filter(order => order.app === app);
const nthOrder = (app: string, n: number) =>
  waitFor(`order ${n} of ${app}`, () => ordersOf(app)[n - 1]);

async function ship(order: any) {
  for (const { name, image } of order.workloads)
    await kubectlIn(order.namespace).apply(
      plain(order.app, name, image.split(':')[1]),
    );
  order.state = 'done';
}

const portal = new TestPortal({
  config: self => {
    const url = `http://127.0.0.1:${(acme.address() as AddressInfo).port}`;
    return {
      test: { acme: url },
      throughline: {
        pipelines: {
          shipped: {
            stages: [
              self.stage('live', { driver: 'shipyard', shipyard: { url } }),
            ],
          },
        },
      },
    };
  },
});
const { api } = portal;
beforeAll(async () => {
  await once(acme.listen(0, '127.0.0.1'), 'listening');
  await portal.start();
}, 200_000);
afterAll(async () => {
  await portal.stop();
  acme.close();
});

const own = (kind: string, name: string, spec: object) => ({
  apiVersion: 'throughline.dev/v1',
  kind,
  metadata: { name },
  spec,
});
const add = (app: string, ticket?: object) =>
  portal.addApp(app, {
    'context.yaml': [
      context(app, {
        pipeline: 'shipped',
        releaseOn: 'request',
        preDeploymentTasks: ticket ? ['ticket'] : [],
      }),
      own('Workload', 'api', {}),
      ...(ticket
        ? [
            own('Task', 'ticket', {
              uses: 'change-ticket',
              with: { queue: 'OPS' },
              ...ticket,
            }),
          ]
        : []),
    ],
  });
const release = (app: string, tag: string) =>
  api.createRelease(app, {
    images: { api: `registry.example.com/api:${tag}` },
  });
const saying = (app: string, n: number, text: string) =>
  portal.nth(app, 'live', n, ({ reason }) => reason.includes(text));

it("rolls out with a module's check and driver, and orders once though the backend dies", async () => {
  await add('shop', {});
  await release('shop', '1');
  await saying('shop', 1, 'Pre-task ticket: ticket OPS-shop-1 is open');
  expect(ordersOf('shop')).toEqual([]);

  tickets.set('OPS-shop-1', 'approved');
  await saying('shop', 1, 'Shipyard order: the order is queued');
  await portal.kill();
  await ship(ordersOf('shop')[0]);
  await portal.start();

  const { id, state } = await portal.nth('shop', 'live', 1);
  expect([state, ordersOf('shop').length]).toEqual(['Succeeded', 1]);
  expect(await api.getRollout('shop', id)).toMatchObject({
    deliveries: [{ kind: 'order', title: 'Shipyard order', reason: 'shipped' }],
    workloads: [{ name: 'api', reason: 'Deployment api: 2 of 2 pods ready' }],
  });
  expect(await portal.checks('shop', id)).toMatchObject([
    {
      kind: 'change-ticket',
      state: 'Succeeded',
      url: expect.stringContaining('/tickets/OPS-shop-1'),
    },
  ]);
  expect((await api.getStatus('shop')).stages).toMatchObject([
    {
      driver: 'shipyard',
      traits: { promotable: true, ownsObjects: false, rendersSpecs: false },
    },
  ]);
  expect((await api.getHealth('shop')).stages).toMatchObject([
    { state: 'healthy' },
  ]);

  // Its objects lack Throughline's labels, and nobody asks for its status.
  await kubectlIn(portal.namespace('shop', 'live')).run(
    'scale',
    'deployment/api',
    '--replicas=0',
  );
  expect(
    await waitFor(
      'the fleet to show it',
      async () => (await api.listApps({ state: 'degraded' })).items[0],
    ),
  ).toMatchObject({
    stages: [
      { runningRelease: 1, health: { reason: 'api: it is scaled to 0' } },
    ],
  });
}, 200_000);

it.concurrent(
  'lets a successor start only when the module has cleaned up',
  async () => {
    await add('busy');
    await release('busy', '1');
    const first = await nthOrder('busy', 1);
    await release('busy', '2');
    await saying('busy', 2, 'Shipyard is cancelling the order');
    expect(ordersOf('busy')).toMatchObject([{ state: 'cancelling' }]);

    first.state = 'cancelled';
    await ship(await nthOrder('busy', 2));
    expect((await portal.nth('busy', 'live', 2)).state).toBe('Succeeded');
  },
);

it.concurrent("holds a module's step during a pause", async () => {
  await add('held', {});
  await release('held', '1');
  await saying('held', 1, 'is open');
  await api.pause('held', 'live', {});
  tickets.set('OPS-held-1', 'approved');
  await saying('held', 1, 'Shipyard order: paused by');
  expect(ordersOf('held')).toEqual([]);

  await api.resume('held', 'live');
  await nthOrder('held', 1);
});

it.concurrent.each([
  ['refused', {}, 'ticket OPS-refused-1 is refused'],
  [
    'late',
    { timeout: '1s' },
    'did not finish within its timeout of 1 s: ticket OPS-late-1 is open',
  ],
])('deploys nothing when the check is %s', async (app, more, reason) => {
  tickets.set('OPS-refused-1', 'refused');
  await add(app, more);
  await release(app, '1');
  expect(await portal.nth(app, 'live', 1)).toMatchObject({
    state: 'Failed',
    reason: `Pre-task ticket failed: ${reason}`,
  });
  expect(ordersOf(app)).toEqual([]);
});

it.concurrent.each([
  [
    'unknown',
    { uses: 'change-tickets' },
    '1',
    /no module.*Use one of change-ticket/,
  ],
  ['built-in', { uses: 'task' }, '1', /uses "task", and no module/],
  ['misfit', { with: { queue: 'DEV' } }, '1', /with\.queue: .*OPS/],
  ['floating', {}, 'latest', /Shipyard does not deploy the tag latest/],
])('cuts no release of the app %s', async (app, more, tag, refusal) => {
  await add(app, more);
  const error = await release(app, tag).catch(caught => caught);
  expect(error.cause.message).toMatch(refusal);
});
