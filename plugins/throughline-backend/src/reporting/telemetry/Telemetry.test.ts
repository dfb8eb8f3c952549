import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { metrics } from '@opentelemetry/api';
import {
  PrometheusExporter,
  PrometheusSerializer,
} from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { telemetrySettings } from '../../config/telemetrySettings';
import { connect } from '../../database/connect';
import { recordChange } from '../../engine/loop/recordChange';
import { KubernetesError } from '../../model/errors/KubernetesError';
import { Collector } from './__testUtils__/Collector';
import { decodeOtlp, type ReceivedSpan } from './__testUtils__/decodeOtlp';
import { begin, rollOut, rolloutOf, SNAPSHOT } from './__testUtils__/rollouts';
import { Telemetry } from './Telemetry';

const databases = TestDatabases.create({ ids: ['SQLITE_3'] });
const environment = { ...process.env };
const cleanUps: Array<() => unknown> = [];
let collector: Collector;

beforeEach(async () => {
  for (const name of Object.keys(process.env))
    if (name.startsWith('OTEL_')) delete process.env[name];
  collector = await new Collector().start();
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  collector.stop();
  metrics.disable();
  process.env = { ...environment };
});

async function setUp(settings: object = { otlp: { endpoint: collector.url } }) {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  const logger = mockServices.logger.mock();
  const reader = new PrometheusExporter({
    preventServerStart: true,
    withoutScopeInfo: true,
  });
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const post = jest.fn(async (_request: any) => '');
  const publish = jest.fn(async (_event: any) => {});
  let ahead = 0;
  const telemetry = new Telemetry({
    store,
    logger,
    retention: { count: 100, ageMs: Infinity },
    settings: telemetrySettings.parse(settings),
    pipelines: { allStages: () => [{ cluster: 'local' }] } as any,
    clusters: {
      open: () => ({ client: { text: post } }),
      watchHealth: () => [{ cluster: 'local', resource: 'jobs', broken: true }],
    } as any,
    events: { publish } as any,
    clock: { now: () => Date.now() + ahead } as any,
    queue: () => ({ length: 3 }),
    pulse: () => ({
      stalls: ['A turn hangs.'],
      oldestTurnMs: 1500,
      failingStages: 0,
    }),
    peers: { hear() {}, tell() {} },
    leaseMs: 120_000,
    isBursting: () => false,
  });
  cleanUps.push(() => telemetry.stop());

  const waiting = async (channel?: string) =>
    (await store.outbox.backlogs())
      .filter(backlog => !channel || backlog.channel === channel)
      .reduce((sum, { length }) => sum + length, 0);
  /** Ticks, on a clock that runs fast, until the condition holds. */
  async function until(condition: () => unknown) {
    const deadline = Date.now() + 8_000;
    while (!(await condition())) {
      if (Date.now() > deadline)
        throw new Error(`Never true: ${condition}. ${logger.warn.mock.calls}`);
      ahead += 5_000;
      telemetry.deliver();
      await pause(2);
    }
  }
  return {
    ...{ knex, store, logger, telemetry, post, publish, waiting, until },
    drain: () => until(async () => (await waiting()) === 0),
    warnings: () => logger.warn.mock.calls.map(([message]) => message),
    scrape: async () =>
      new PrometheusSerializer('', false, undefined, true, true).serialize(
        (await reader.collect()).resourceMetrics,
      ),
  };
}

const names = (spans: ReceivedSpan[]) => spans.map(({ name }) => name).sort();

describe('spans', () => {
  it('are not queued when no endpoint is given', async () => {
    const { store, waiting } = await setUp({});
    await rollOut(store, 1);
    expect(await waiting('otlp')).toBe(0);
  });

  it('are neither sent nor counted before their end is committed', async () => {
    const { store, waiting, scrape } = await setUp();
    const { running, ended } = rolloutOf(1);
    await begin(store, running);
    await expect(
      store.transaction(async transaction => {
        await recordChange(transaction, running, ended(), SNAPSHOT);
        throw new Error('overtaken');
      }),
    ).rejects.toThrow('overtaken');
    expect(await waiting('otlp')).toBe(0);
    expect(await scrape()).not.toContain('throughline_rollouts_total');
  });

  it("follow the environment's path, headers, compression and resource", async () => {
    Object.assign(process.env, {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/base/`,
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'authorization=Bearer%20env',
      OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
      OTEL_RESOURCE_ATTRIBUTES: 'region=north',
      OTEL_SERVICE_NAME: 'portal',
    });
    const { store, drain } = await setUp({});
    await rollOut(store, 1, { state: 'Superseded' });
    await drain();
    expect(collector.requests[0]).toMatchObject({
      path: '/base/v1/traces',
      headers: { authorization: 'Bearer env', 'content-encoding': 'gzip' },
    });
    expect(collector.spans[0]).toMatchObject({
      resource: { region: 'north', 'service.name': 'throughline' },
      status: 'unset',
      attributes: { 'throughline.reason': 'why', team: 'payments' },
    });
  });

  it("go as JSON to app-config's collector, without the other collector's secrets", async () => {
    process.env.OTEL_EXPORTER_OTLP_ENDPOINT = `${collector.url}/portal`;
    process.env.OTEL_EXPORTER_OTLP_HEADERS = 'x-key=portal';
    const { store, drain } = await setUp({
      otlp: { endpoint: collector.url, protocol: 'http/json' },
    });
    const { traceId } = await rollOut(store, 1);
    await drain();
    const [{ path, headers, body }] = collector.requests;
    expect([path, headers['x-key']]).toEqual(['/v1/traces', undefined]);
    expect(
      JSON.parse(body.toString()).resourceSpans[0].scopeSpans[0].spans[0],
    ).toMatchObject({ traceId });
    expect(process.env.OTEL_EXPORTER_OTLP_HEADERS).toBe('x-key=portal');
  });

  it('go over gRPC with their links, after it was unavailable', async () => {
    const received: ReceivedSpan[] = [];
    const keys: unknown[] = [];
    const same = (bytes: Buffer) => bytes;
    const server = new Server();
    server.register(
      '/opentelemetry.proto.collector.trace.v1.TraceService/Export',
      (call: any, respond: any) => {
        if (keys.push(call.metadata.get('x-key')[0]) === 1)
          return respond({ code: status.UNAVAILABLE, details: 'key s3cret' });
        received.push(...decodeOtlp(call.request));
        return respond(null, Buffer.alloc(0));
      },
      same,
      same,
      'unary',
    );
    const port = await promisify(server.bindAsync.bind(server))(
      '127.0.0.1:0',
      ServerCredentials.createInsecure(),
    );
    cleanUps.push(() => server.forceShutdown());
    const { store, drain, warnings } = await setUp({
      otlp: {
        endpoint: `http://127.0.0.1:${port}`,
        protocol: 'grpc',
        headers: { 'X-Key': 's3cret' },
      },
    });
    const link = { traceId: 'd'.repeat(32), spanId: 'e'.repeat(16) };
    const state = { traceFlags: 0, traceState: '1a=b' };
    await rollOut(store, 1, {
      state: 'Failed',
      links: [{ ...link, ...state, kind: 'ci' }],
    });
    await drain();
    expect(new Set(keys)).toEqual(new Set(['s3cret']));
    expect(received.find(span => !span.parentSpanId)).toMatchObject({
      status: 'error',
      statusMessage: 'why',
      links: [{ ...link, ...state }],
    });
    expect(warnings()).toEqual([expect.stringMatching(/status UNAVAILABLE$/)]);
  });

  it('lose only the one that the collector refuses, and say so', async () => {
    collector.answer = spans =>
      names(spans).includes('rollout 2') ? 400 : 200;
    const { store, drain, warnings, scrape } = await setUp();
    for (const n of [1, 2, 3, 4]) await rollOut(store, n);
    await drain();
    expect(collector.spans).toHaveLength(7);
    expect(warnings()).toEqual([expect.stringContaining('HTTP status 400')]);
    expect(await scrape()).toContain('outbox_dropped_total{channel="otlp"} 1');
  });

  it('pass one that makes the collector fail each time', async () => {
    collector.answer = spans =>
      names(spans).includes('rollout 1') ? 500 : 200;
    const { store, until, waiting } = await setUp();
    for (const n of [1, 2, 3, 4]) await rollOut(store, n);
    await until(async () => (await waiting()) === 1);
    expect(collector.spans).toHaveLength(7);
  });

  it('wait while the token is wrong, with one warning', async () => {
    collector.answer = () => (collector.requests.length < 5 ? 401 : 200);
    const { store, drain, warnings } = await setUp();
    await rollOut(store, 1);
    await drain();
    expect(names(collector.spans)).toEqual(['deploy', 'rollout 1']);
    expect(warnings()).toEqual([expect.stringContaining('401')]);
  });

  it('beyond the backlog are dropped, the oldest first', async () => {
    const { store, drain, warnings } = await setUp({
      otlp: { endpoint: collector.url },
      kubernetesEvents: false,
      backstageEvents: 'false',
      maxBacklog: 2,
    });
    for (const n of [1, 2, 3]) await rollOut(store, n);
    await drain();
    expect(names(collector.spans)).toEqual(['deploy', 'rollout 3']);
    expect(warnings()).toEqual([expect.stringMatching(/Dropped 4 .* otlp/)]);
  });
});

it('lets no hung receiver delay another, or the shutdown', async () => {
  collector.answer = () => 'hang';
  const { store, telemetry, post, publish, until } = await setUp();
  post.mockImplementation(() => new Promise(() => {}));
  await rollOut(store, 1);
  await until(() => collector.requests.length > 0 && post.mock.calls.length);
  await rollOut(store, 2);
  await until(() => publish.mock.calls.length === 8);

  const started = Date.now();
  await telemetry.stop();
  expect(Date.now() - started).toBeLessThan(3000);
  const claim = { limit: 9, now: 0, until: 1 };
  expect(await store.outbox.claim('otlp', claim)).toHaveLength(4);
});

it('spends one read on a tick with nothing to send', async () => {
  const { knex, until } = await setUp();
  const queries: string[] = [];
  knex.on('query', ({ sql }) => queries.push(sql));
  await until(() => queries.length >= 6);
  // The first tick also checks the backlog's bounds.
  expect(new Set(queries.slice(1, 6))).toEqual(
    new Set([expect.stringMatching(/^select .* union all /)]),
  );
});

describe('Kubernetes Events', () => {
  const refusal = (code: number) => new KubernetesError(code, {});

  it('are two for a rollout with no checks, and a repeat is no trouble', async () => {
    const { store, post, drain, warnings } = await setUp({});
    post.mockRejectedValueOnce(refusal(409));
    await rollOut(store, 1, { state: 'Failed' });
    await drain();
    expect(post.mock.calls.map(([{ body }]) => body)).toMatchObject([
      { type: 'Normal', reason: 'RolloutStarted' },
      { type: 'Warning', reason: 'RolloutFailed' },
    ]);
    expect(warnings()).toEqual([]);
  });

  it('wait for their namespace, but not for ever', async () => {
    const { store, post, drain, warnings } = await setUp({});
    post.mockRejectedValue(refusal(404));
    await rollOut(store, 1);
    await drain();
    expect(post).toHaveBeenCalledTimes(22);
    expect(warnings()).toEqual([]);
  });

  it('tell of a missing right once, and are not tried again', async () => {
    const { store, post, drain, warnings } = await setUp({});
    post.mockRejectedValue(refusal(403));
    for (const n of [1, 2]) await rollOut(store, n);
    await drain();
    expect(post).toHaveBeenCalledTimes(4);
    expect(warnings()).toEqual([expect.stringContaining('Grant "create"')]);
  });
});

it('publishes a Backstage event again, under the same id, if the bus failed', async () => {
  const { store, publish, drain } = await setUp({});
  publish.mockRejectedValueOnce(new Error('503'));
  await rollOut(store, 1);
  await drain();
  const ids = publish.mock.calls.map(([{ eventPayload }]) => eventPayload.id);
  expect([ids.length, new Set(ids).size]).toEqual([5, 4]);
});

it('shows in each scrape what has ended since the last', async () => {
  const { store, scrape } = await setUp();
  await rollOut(store, 1);
  const labels = '{app="shop",stage="dev"}';
  expect(await scrape()).toContain(`frequency${labels} ${1 / 30}\n`);
  await rollOut(store, 2);
  expect((await scrape()).split('\n')).toEqual(
    expect.arrayContaining(
      [
        `dora_deployment_frequency${labels} ${2 / 30}`,
        `dora_lead_time${labels} 1.5`,
        'rollouts_total{stage="dev",outcome="Succeeded"} 2',
        'rollout_duration_sum{stage="dev",outcome="Succeeded"} 3',
        'queue_length 3',
        'outbox_length{channel="otlp"} 4',
        'watches{cluster="local",resource="jobs",state="broken"} 1',
      ].map(line => `throughline_${line}`),
    ),
  );
});
