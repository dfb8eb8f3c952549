import { waitFor } from '@throughline/local-stack';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal: TestPortal = new TestPortal({
  postgres: true,
  config: () => ({
    throughline: {
      limits: { requestBytes: 200_000, jobsPerStage: 2, releasesPerMinute: 3 },
      platform: {
        allowed: {
          images: ['registry.example.com', 'docker.io/library/busybox'],
        },
      },
      metrics: {
        providers: [{ name: 'prometheus', url: 'http://127.0.0.1:9' }],
      },
    },
  }),
});
beforeAll(() => portal.start());
afterAll(() => portal.stop());

const onRequest = (app: string, more: object = {}) =>
  context(app, { releaseOn: 'request', ...more });
const many = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));
const post = (app: string, body: object) =>
  fetch(`${portal.url}/api/throughline/apps/${app}/releases`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${portal.token}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify(body),
  });
const refusalOf = async (app: string, body: object = {}) => {
  const response = await post(app, body);
  return `${response.status} ${(await response.json()).error?.message}`;
};

describe('a repo that tries to leave its bounds is refused', () => {
  const withTask =
    (fields: object, container: object = {}) =>
    (app: string) => ({
      'api.yaml': spec(),
      'app.yaml': [
        onRequest(app, { preDeploymentTasks: ['t'] }),
        task('t', '', {
          container: { image: 'busybox:1.37', ...container },
          ...fields,
        }),
      ],
    });
  const withSpec = (more: object) => (app: string) => ({
    'api.yaml': spec('1', more),
    'app.yaml': onRequest(app),
  });
  const keptn = (
    kind: string,
    name: string,
    fields: object,
    group = 'metrics',
  ) => ({
    apiVersion: `${group}.keptn.sh/v1`,
    kind,
    metadata: { name },
    spec: fields,
  });
  const cases: Array<
    [
      what: string,
      files: (app: string) => Record<string, unknown>,
      refusal: RegExp,
      source?: string,
    ]
  > = [
    [
      'a task in another namespace',
      withTask({ namespace: 'kube-system' }),
      /cannot choose a namespace/,
    ],
    [
      'a privileged task',
      withTask({}, { securityContext: { privileged: true } }),
      /privileged/,
    ],
    [
      'a task that mounts the host',
      withTask({ volumes: [{ name: 'root', hostPath: { path: '/' } }] }),
      /volumes/,
    ],
    [
      'another service account',
      withTask({ serviceAccount: { name: 'admin' } }),
      /admin.*allowedServiceAccounts/s,
    ],
    [
      'a source that climbs out',
      withSpec({}),
      /\.\./,
      'dir:../other/.throughline',
    ],
    [
      'a source that is not allowed',
      withSpec({}),
      /127.0.0.1:9.*allowedSources/s,
      'url:http://127.0.0.1:9/acme/app/tree/main/.throughline',
    ],
    [
      "a provider's URL that is not allowed",
      app => ({
        'api.yaml': spec(),
        'app.yaml': [
          onRequest(app, { postDeploymentEvaluations: ['e'] }),
          keptn('KeptnMetricsProvider', 'own', {
            type: 'prometheus',
            targetServer: 'http://127.0.0.1:19',
          }),
          keptn('KeptnMetric', 'm', {
            provider: { name: 'own' },
            query: 'up',
            fetchIntervalSeconds: 5,
          }),
          keptn(
            'KeptnEvaluationDefinition',
            'e',
            {
              objectives: [
                { keptnMetricRef: { name: 'm' }, evaluationTarget: '>0' },
              ],
            },
            'lifecycle',
          ),
        ],
      }),
      /127.0.0.1:19/,
    ],
    [
      "a workload's image from another registry",
      withSpec({ image: 'example.org/api:1' }),
      /Workload api.*example.org\/api is not among the operator's allowed.images/s,
    ],
    [
      "a task's image from another registry",
      withTask({}, { image: 'someone/miner' }),
      /docker.io\/someone\/miner is not among/,
    ],
    [
      'too many workloads',
      app => ({
        'app.yaml': onRequest(app),
        ...Object.fromEntries(many(51, n => [`w${n}.yaml`, spec()])),
      }),
      /51 workloads.*50/,
    ],
    [
      'too many tasks',
      app => ({
        'api.yaml': spec(),
        'app.yaml': [onRequest(app), ...many(101, n => task(`t${n}`, 'true'))],
      }),
      /100/,
    ],
  ];

  it.concurrent.each(
    cases.map(([what, files, refusal, source], n) => ({
      what,
      files,
      refusal,
      source,
      app: `app-${n}`,
    })),
  )('for $what', async ({ app, files, refusal, source }) => {
    await portal.addApp(app, files(app), {
      annotations: source ? { 'throughline.dev/source': source } : {},
    });
    const answer = await refusalOf(app);
    expect(answer).toMatch(/^400 No release/);
    expect(answer).toMatch(refusal);
    expect((await portal.api.getStatus(app)).release).toBeNull();
  });

  // FIAAS's and Keptn's files carry a namespace, and must keep working.
  it.concurrent(
    'the namespace that its spec or context names, and deployed in its own',
    async () => {
      const elsewhere = { namespace: portal.namespace('wanderer', 'prod') };
      const kubectl = await portal.enter('wanderer', 'prod');
      await portal.addApp('wanderer', {
        'api.yaml': spec('1', elsewhere),
        'app.yaml': {
          ...onRequest('wanderer'),
          metadata: { name: 'wanderer', ...elsewhere },
        },
      });
      const { warnings } = await portal.api.createRelease('wanderer', {});
      expect(warnings).toMatchObject(
        ['api.yaml', 'app.yaml'].map(file => ({
          file,
          message: expect.stringContaining('namespace'),
        })),
      );
      expect((await portal.rollout('wanderer', 'dev', 1)).state).toBe(
        'Succeeded',
      );
      expect(await kubectl.names('deployments,services')).toEqual([]);
    },
  );

  it.concurrent("for another app's name", async () => {
    await portal.addApp('taken', {
      'api.yaml': spec('1'),
      'app.yaml': context('taken'),
    });
    await portal.rollout('taken', 'dev', 1);
    portal.write('usurper', {
      'api.yaml': spec('2'),
      'app.yaml': context('taken'),
    });
    portal.writeEntity('usurper', 'usurper', {
      annotations: { 'throughline.dev/app': 'taken' },
    });
    await waitFor('the refusal', () =>
      portal
        .log()
        .includes(
          'component:default/usurper is ignored: the app name taken belongs to component:default/taken',
        ),
    );
    expect(await portal.api.createRelease('taken', {})).toMatchObject({
      created: false,
      release: { id: 1 },
    });
  });
});

describe('limits', () => {
  it.concurrent(
    'refuse a request that is too large, too much metadata, and an image that is not allowed',
    async () => {
      await portal.addApp('large', {
        'api.yaml': spec(),
        'app.yaml': onRequest('large'),
      });
      expect(
        await refusalOf('large', { metadata: { a: 'x'.repeat(200_000) } }),
      ).toMatch(/^413 .*200000 bytes.*limits.requestBytes/);
      expect(
        await refusalOf('large', { metadata: { a: 'x'.repeat(1025) } }),
      ).toMatch(/^400 .*1024/);
      expect(
        await refusalOf('large', {
          metadata: Object.fromEntries(many(65, n => [`k${n}`, 'v'])),
        }),
      ).toMatch(/^400 .*64/);
      expect(
        await refusalOf('large', { images: { api: 'example.org/api:1' } }),
      ).toMatch(/^400 .*allowed.images/s);
    },
  );

  it.concurrent(
    "refuse an app's fourth release in a minute, even among simultaneous ones, but no repeat",
    async () => {
      await portal.addApp('eager', {
        'api.yaml': spec(),
        'app.yaml': onRequest('eager'),
      });
      const request = (n: number) =>
        post('eager', { metadata: { n: String(n) }, idempotencyKey: `k${n}` });
      const answers = await Promise.all(many(5, request));
      expect(answers.map(({ status }) => status).sort()).toEqual([
        200, 200, 200, 429, 429,
      ]);
      const refused = answers.find(({ status }) => status === 429)!;
      const seconds = Number(refused.headers.get('retry-after'));
      expect((await refused.json()).error.message).toContain(
        `limits.releasesPerMinute). Try again in ${seconds} s`,
      );
      expect((await request(answers.findIndex(({ ok }) => ok))).status).toBe(
        200,
      );
    },
  );

  it.concurrent(
    "queue the tasks past a stage's limit, and run each once there is room",
    async () => {
      const names = many(3, n => `t${n}`);
      const gate = (name: string) => join(portal.dir, name);
      await portal.addApp('busy', {
        'api.yaml': spec(),
        'app.yaml': [
          context('busy', { preDeploymentTasks: names }),
          ...names.map(name => task(name, holdUntil(gate(name)))),
        ],
      });
      const { id } = await portal.rollout('busy', 'dev', 1, () => true);
      const reasonsAre = (pattern: RegExp) =>
        waitFor(`the tasks to be ${pattern}`, async () =>
          pattern.test(
            (await portal.api.getRollout('busy', id)).checks
              .map(({ reason }) => reason)
              .join('|'),
          ),
        );
      await reasonsAre(/^running.*\|running.*\|queued.*only 2 tasks/);
      expect(
        await kubectlIn(portal.namespace('busy', 'dev')).list('jobs'),
      ).toHaveLength(2);
      writeFileSync(gate('t1'), '');
      await reasonsAre(/^running.*\|exited.*\|running/);
      for (const name of names) writeFileSync(gate(name), '');
      expect((await portal.rollout('busy', 'dev', 1)).state).toBe('Succeeded');
    },
  );
});
