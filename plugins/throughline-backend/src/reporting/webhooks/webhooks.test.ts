import { mockServices } from '@backstage/backend-test-utils';
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { settingsOf } from '../../__testUtils__/pipelinesOf';
import { spec, stage, TestApp } from '../../__testUtils__/TestApp';
import { approve } from '../../engine/promotion/verdicts';
import { recordChange } from '../../engine/loop/recordChange';
import { withRoot } from '../../model/rollouts/withRoot';
import { Courier } from '../telemetry/outbox/Courier';
import { createWebhooks } from './createWebhooks';

const KEYS = [randomBytes(32), randomBytes(32)];
const SECRETS = KEYS.map(key => `whsec_${key.toString('base64')}`);
const stops: Array<() => void> = [];
afterEach(() => stops.splice(0).forEach(stop => stop()));

/** Release 1 waits for approval. */
async function start(more: object = {}) {
  const received: Array<{ path?: string; headers: any; body: string }> = [];
  const next: Array<[number, Record<string, string>?]> = [];
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    received.push({ path, headers, body: await text(request) });
    const [status, extra] = next.shift() ?? [204];
    response.writeHead(status, extra).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  stops.push(stop);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/in?token=hush`;

  const stages = [stage('prod', { approvals: { groups: ['payments'] } })];
  const shop = await TestApp.create({ default: { stages } });
  const { store } = shop;
  let time = Date.now();
  const clock = { now: () => time };
  const logger = mockServices.logger.mock();
  const [channel] = createWebhooks({
    store,
    clock,
    logger,
    settings: settingsOf({
      eventWebhooks: [{ name: 'audit', url, secrets: SECRETS, ...more }],
    }),
    links: {
      portalUrl: 'https://portal.example.com',
      traceUrl: () => undefined,
    },
  });
  const dropped: string[] = [];
  const courier = new Courier(channel, {
    ...clock,
    outbox: store.outbox,
    leaseMs: 20_000,
    logger,
    givesWay: () => false,
    dropped: (_, __, why) => dropped.push(why),
  });
  await shop.push({ 'api.yaml': spec('api:1') });
  return {
    store,
    received,
    next,
    dropped,
    stop,
    events: () => received.map(({ body }) => JSON.parse(body)),
    warnings: () => logger.warn.mock.calls.map(([message]) => message),
    pass(ms: number) {
      time += ms;
      return courier.run();
    },
    async deploy() {
      const approver = {
        by: 'user:default/ada',
        memberOf: ['group:default/payments'],
      };
      const { entered } = await shop.decide(d => approve(d, 'prod', approver));
      const before = entered!.rollout;
      const root = { ...before.root, startedAt: 1_000, finishedAt: 3_000 };
      const after = withRoot(before, { ...root, state: 'Succeeded' });
      const { snapshot } = await store.releases.get('shop', 1);
      await store.transaction(each =>
        recordChange(each, before, after, snapshot),
      );
      return after;
    },
  };
}

it('posts CloudEvents that a receiver with either key can verify', async () => {
  const { received, events, pass, deploy } = await start();
  const rollout = await deploy();
  await pass(0);
  expect(events()).toMatchObject([
    {
      type: 'dev.throughline.approval.requested',
      data: { release: 1, approvers: ['group:default/payments'], required: 1 },
    },
    { type: 'dev.throughline.rollout.started' },
    {
      specversion: '1.0',
      id: `${rollout.spanId}_ended`,
      source: 'https://portal.example.com/throughline',
      type: 'dev.throughline.rollout.ended',
      subject: 'shop/prod',
      traceparent: `00-${rollout.traceId}-${rollout.spanId}-01`,
      data: { rollout: rollout.id, outcome: 'Succeeded' },
    },
  ]);
  for (const { headers, body } of received) {
    expect(headers['content-type']).toMatch(/^application\/cloudevents\+json/);
    for (const secret of SECRETS)
      expect(new Webhook(secret).verify(body, headers)).toMatchObject({
        id: headers['webhook-id'],
      });
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature'].split(' ')).toEqual(
      KEYS.map(
        key =>
          `v1,${createHmac('sha256', key).update(signed).digest('base64')}`,
      ),
    );
  }
});

it('stores and sends only the types that are asked for', async () => {
  const { events, pass, deploy } = await start({
    types: ['dev.throughline.rollout.e*'],
  });
  await deploy();
  await pass(0);
  expect(events()).toMatchObject([{ type: 'dev.throughline.rollout.ended' }]);
});

it('outlasts a long outage, waits when asked, and repeats an event with its id and a new time', async () => {
  const { received, next, pass, dropped } = await start();
  next.push([429, { 'retry-after': '120' }]);
  await pass(0);
  await pass(60_000);
  expect(received).toHaveLength(1);
  next.push(...Array<[number]>(20).fill([503]));
  for (let round = 0; round < 25; round++) await pass(600_000);
  expect([received.length, dropped]).toEqual([22, []]);
  expect(new Set(received.map(({ body }) => body)).size).toBe(1);
  const times = received.map(({ headers }) => headers['webhook-timestamp']);
  expect(new Set(times).size).toBe(22);
});

it('keeps an event that a receiver refuses as it comes back from a long outage', async () => {
  const { received, next, pass, dropped } = await start();
  next.push(...Array<[number]>(15).fill([503]), [404]);
  for (let round = 0; round < 20; round++) await pass(600_000);
  expect([received.length, dropped]).toEqual([17, []]);
});

it('keeps an event from other replicas for as long as the receiver asks', async () => {
  const { store, next, pass } = await start();
  next.push([429, { 'retry-after': '600' }]);
  await pass(0);
  const dueIn = (ms: number) =>
    store.outbox.due(['webhook:audit'], Date.now() + ms);
  expect(await dueIn(300_000)).toEqual([]);
  expect(await dueIn(600_000)).toEqual(['webhook:audit']);
});

it('follows no redirect, says so once, and gives up', async () => {
  const { received, next, pass, dropped, warnings } = await start();
  for (let round = 0; round < 15; round++) {
    next.push([307, { location: '/elsewhere' }]);
    await pass(600_000);
  }
  expect(received.map(({ path }) => path)).toEqual(
    Array(12).fill('/in?token=hush'),
  );
  expect(dropped).toEqual(['it answered 307']);
  expect(warnings()).toEqual([
    expect.stringContaining('Redirects are not followed'),
  ]);
});

it('neither logs nor stores the URL or a key', async () => {
  const { store, stop, pass, warnings } = await start();
  stop();
  await pass(0);
  expect(warnings()).toEqual([expect.stringContaining('ECONNREFUSED')]);
  const limits = { limit: 9, now: Date.now() + 600_000, until: 0 };
  const stored = await store.outbox.claim('webhook:audit', limits);
  expect(stored).toHaveLength(1);
  for (const hidden of ['hush', ...KEYS.map(key => key.toString('base64'))])
    expect(JSON.stringify([stored, warnings()])).not.toContain(hidden);
});

it.each([
  [[{ secrets: ['whsec_hush'] }], 'must be 24 to 64 bytes in base64'],
  [[{ url: 'https://ada:hush@example.com' }], 'hold no user or password'],
  [[{ types: ['rollout.ended'] }], 'matches no event'],
  [[{}, {}], 'two are named audit'],
])('refuses the settings %j, and quotes no secret', (given, message) => {
  const good = { name: 'audit', url: 'https://example.com', secrets: SECRETS };
  const read = () =>
    settingsOf({ eventWebhooks: given.map(each => ({ ...good, ...each })) });
  expect(read).toThrow(message);
  expect(read).not.toThrow('hush');
});
