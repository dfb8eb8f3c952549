import { freePort, waitFor } from '@throughline/local-stack';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { Collector } from './harness/collector';
import { context, spec, task } from './harness/documents';
import { manifests, object, workload } from './harness/manifests';
import { TestPortal } from './harness/portal';

const CI = { traceId: 'c1'.repeat(16), spanId: 'd2'.repeat(8) };
const collector = new Collector();
const portal: TestPortal = new TestPortal({
  components: ['manifests'],
  config: ({ dir }) => ({
    test: { hostLog: join(dir, 'host.jsonl') },
    throughline: {
      telemetry: { traceUrl: 'https://jaeger.example.com/trace/{{ traceId }}' },
    },
  }),
});

beforeAll(async () => {
  await collector.start();
  Object.assign(process.env, {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=collector-secret',
    METRICS_PORT: String(await freePort()),
  });
  await portal.start();
  await portal.addApp('shop', {
    'context.yaml': context('shop', {
      pipeline: 'default',
      releaseOn: 'request',
      metadata: { team: 'payments' },
    }),
    'api.yaml': spec(),
  });
  await portal.addApp('broken', {
    'context.yaml': [
      context('broken', { postDeploymentTasks: ['smoke'] }),
      task('smoke', 'echo printed-by-task; exit 1', { retries: 0 }),
    ],
    'api.yaml': spec(),
  });
  await portal.cli(
    ...['release', 'shop', '--wait', 'hardening'],
    ...['--traceparent', `00-${CI.traceId}-${CI.spanId}-01`],
  );
  await portal.rollout('broken', 'dev', 1);
}, 200_000);
afterAll(async () => {
  await portal.stop();
  collector.stop();
});

const hostNotes = () =>
  readFileSync(join(portal.dir, 'host.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));

const ofKind = <S extends { attributes: Record<string, unknown> }>(
  spans: S[],
  ...kinds: string[]
) =>
  spans.filter(({ attributes }) =>
    kinds.includes(String(attributes['throughline.span.kind'])),
  );

/** What the API shows of a trace, and what the collector has of it once that is as many spans. */
async function traceOf(app: string, stage: string, release: number) {
  const { id, traceId } = await portal.rollout(app, stage, release);
  // A pod's spans follow its step's end. Each of these rollouts has pods in every workload and task.
  const stored = await waitFor('the spans of the pods', async () => {
    const { spans } = (await portal.api.getTrace(app, id)).rollouts[0];
    const parents = ofKind(spans, 'pod').map(pod => pod.parentSpanId);
    const isWhole = ofKind(spans, 'workload', 'task').every(({ spanId }) =>
      parents.includes(spanId),
    );
    return isWhole ? spans : undefined;
  });
  const received = await waitFor('the trace to arrive', () => {
    const spans = collector.spans.filter(span => span.traceId === traceId);
    return spans.length >= stored.length ? spans : undefined;
  });
  const comparable = (spans: Array<(typeof stored | typeof received)[0]>) =>
    spans
      .map(span => ({
        spanId: span.spanId,
        parentSpanId: span.parentSpanId,
        name: span.name,
        times: [span.startTime, span.endTime],
        status: span.status,
        attributes: span.attributes,
        links: span.links.map(link => [link.traceId, link.spanId]),
      }))
      .sort((a, b) => a.spanId.localeCompare(b.spanId));
  return {
    root: received.find(span => !span.parentSpanId)!,
    stored: comparable(stored),
    received: comparable(received),
  };
}

it('exports each span as it is stored, linked to the stage before and to CI', async () => {
  const dev = await traceOf('shop', 'dev', 1);
  const { root, stored, received } = await traceOf('shop', 'hardening', 1);
  expect(received).toEqual(stored);
  const kind = (name: string) => ({
    'throughline.link.kind': name,
    'opentracing.ref_type': 'follows-from',
  });
  expect(root).toMatchObject({
    resource: { 'service.name': 'throughline' },
    attributes: { team: 'payments' },
    links: [
      { spanId: dev.root.spanId, attributes: kind('promotion') },
      { ...CI, traceFlags: 1, attributes: kind('ci') },
    ],
  });
  expect(collector.requests[0].headers['x-api-key']).toBe('collector-secret');
  expect((await traceOf('broken', 'dev', 1)).root).toMatchObject({
    status: 'error',
    statusMessage: expect.stringContaining('smoke'),
  });
});

it('shows phase changes to kubectl, with no container output', async () => {
  const eventsOf = (app: string, count: number) =>
    waitFor(`${count} Events of ${app}`, async () => {
      const { items } = await kubectlIn(portal.namespace(app, 'dev')).get(
        'events',
        '--field-selector=source=throughline',
      );
      return items.length >= count ? (items as any[]) : undefined;
    });
  const summary = (events: any[]) =>
    events.map(({ type, reason }) => `${type} ${reason}`).sort();

  const plain = await eventsOf('shop', 2);
  expect(summary(plain)).toEqual([
    'Normal RolloutStarted',
    'Normal RolloutSucceeded',
  ]);
  const { root } = await traceOf('shop', 'dev', 1);
  expect(plain[0].metadata.annotations['tracing.k8s.io/traceparent']).toBe(
    `00-${root.traceId}-${root.spanId}-01`,
  );
  const checked = await eventsOf('broken', 6);
  expect(summary(checked)).toEqual([
    'Normal DeployStarted',
    'Normal DeploySucceeded',
    'Normal PostTasksStarted',
    'Normal RolloutStarted',
    'Warning PostTasksFailed',
    'Warning RolloutFailed',
  ]);
  expect(JSON.stringify(checked)).not.toContain('printed-by-task');
});

it("tells a Backstage subscriber, and leaves the portal's tracer as it was", async () => {
  const notes = await waitFor('the end to be published', () => {
    const own = hostNotes().filter(({ event }) => event?.app === 'broken');
    return own.at(-1).event.type === 'rollout.ended' ? own : undefined;
  });
  expect(
    notes.map(({ event }) =>
      [event.type, event.phase, event.outcome].filter(Boolean).join(' '),
    ),
  ).toEqual([
    'rollout.started',
    'phase.started deploy',
    'phase.ended deploy Succeeded',
    'phase.started post-tasks',
    'phase.ended post-tasks Failed',
    'rollout.ended Failed',
  ]);
  const { traceId } = await portal.rollout('broken', 'dev', 1);
  expect(notes.at(-1)).toMatchObject({
    event: {
      version: 1,
      entityRef: 'component:default/broken',
      traceUrl: `https://jaeger.example.com/trace/${traceId}`,
    },
    traced: true,
    propagated: ['x-host'],
  });
  const exports = hostNotes().filter(({ request }) => request === '/v1/traces');
  expect(new Set(exports.map(({ traced }) => traced))).toEqual(
    new Set([false]),
  );
});

it('serves metrics to Prometheus, and the DORA measures to the API', async () => {
  const url = `http://127.0.0.1:${process.env.METRICS_PORT}/metrics`;
  const scrape = await waitFor('the DORA metrics', async () => {
    const text = await (await fetch(url)).text();
    return text.includes('dora_lead_time{') ? text : undefined;
  });
  for (const series of [
    /^throughline_rollouts_total\{stage="dev",outcome="Failed".*\} 1$/m,
    /^throughline_check_duration_count\{.*phase="post-tasks",kind="task".*\} 1$/m,
    /^throughline_watches\{.*resource="deployments",state="healthy".*\} [1-9]/m,
    /^throughline_build_info\{version="\d.*\} 1$/m,
    /^throughline_dora_change_failure_rate\{app="broken",stage="dev".*\} 1$/m,
  ])
    expect(scrape).toMatch(series);

  expect((await portal.api.getDora('shop', { days: 2 })).stages).toMatchObject([
    { name: 'dev', deployments: 1, deploymentsPerDay: 0.5 },
    { name: 'hardening', leadTimeSeconds: expect.any(Number) },
    { name: 'prod', deployments: 0 },
  ]);
});

it('watches a kind only once an app has it', async () => {
  const watched = async () => {
    const url = `http://127.0.0.1:${process.env.METRICS_PORT}/metrics`;
    const text = await (await fetch(url)).text();
    return [
      'daemonsets',
      'networkpolicies',
      'persistentvolumeclaims',
      'secrets',
      'serviceaccounts',
      'statefulsets',
    ].filter(name => text.includes(`resource="${name}",state=`));
  };
  expect(await watched()).toEqual([]);
  await portal.addApp('closed', {
    'app.yaml': [context('closed'), manifests('closed')],
    '../k8s.yaml': [
      workload('api'),
      object('networking.k8s.io/v1', 'NetworkPolicy', 'closed', {
        spec: { podSelector: {} },
      }),
    ],
  });
  await traceOf('closed', 'dev', 1);
  expect(await watched()).toEqual(['networkpolicies']);
});

it('traces the pods of each kind of workload, and shows where one stuck', async () => {
  const template = {
    spec: {
      restartPolicy: 'Never',
      containers: [{ name: 'main', image: 'busybox:1.37', command: ['true'] }],
    },
  };
  await portal.addApp('kinds', {
    'app.yaml': [context('kinds'), manifests('kinds')],
    '../k8s.yaml': [
      workload('many', { replicas: 5 }),
      workload('db', { kind: 'StatefulSet', serviceName: 'db' }),
      workload('agent', { kind: 'DaemonSet' }),
      object('batch/v1', 'Job', 'once', { spec: { template } }),
      object('batch/v1', 'CronJob', 'yearly', {
        spec: { schedule: '0 0 1 7 *', jobTemplate: { spec: { template } } },
      }),
    ],
  });
  await portal.addApp('typo', {
    'context.yaml': context('typo'),
    'api.yaml': spec('missing'),
  });
  const workloadsOf = async (app: string) => {
    const { stored, received } = await traceOf(app, 'dev', 1);
    expect(received).toEqual(stored);
    return Object.fromEntries(
      ofKind(stored, 'workload').map(({ name, spanId, attributes }) => [
        name,
        [
          attributes['throughline.workload.pods'],
          ...ofKind(stored, 'pod')
            .filter(pod => pod.parentSpanId === spanId)
            .map(pod => pod.status),
        ],
      ]),
    );
  };

  expect(await workloadsOf('kinds')).toEqual({
    many: [5, 'ok', 'ok', 'ok'],
    db: [1, 'ok'],
    agent: [1, 'ok'],
    once: [1, 'ok'],
    yearly: [undefined, 'ok'],
  });
  expect((await workloadsOf('typo')).api).toContain('error');
  expect((await portal.cli('trace', 'typo', 'dev')).stdout).toMatch(
    /^ +pull \S+:missing +Failed .* cannot pull image .*not found$/m,
  );
});

it('delivers what ended while the collector was down, even after SIGKILL', async () => {
  collector.stop();
  const { code } = await portal.cli('promote', 'shop', 'prod', '--wait');
  expect(code).toBe(0);
  await waitFor('an export to fail', () =>
    portal.log().includes('Telemetry for otlp cannot be sent'),
  );
  await portal.kill();
  expect(portal.log()).not.toContain('collector-secret');
  await collector.start();
  await portal.start();

  const { stored, received } = await traceOf('shop', 'prod', 1);
  expect(received).toEqual(stored);
  const ids = collector.spans.map(({ spanId }) => spanId);
  expect(new Set(ids).size).toBe(ids.length);
});
