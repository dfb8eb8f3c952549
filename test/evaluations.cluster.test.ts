import {
  freePort,
  serveMetrics,
  startPrometheus,
  waitFor,
} from '@throughline/local-stack';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { context, evaluation, spec } from './harness/documents';
import { TestPortal } from './harness/portal';

const TRICKY = 'a"} or vector(0) # .* \\';
const samples = new Map<string, number>([
  ['fixed{team="payments"}', 4],
  ['fixed{team="search"}', 6],
  [`fixed{team=${JSON.stringify(TRICKY)}}`, 9],
]);
const credentials = { username: 'portal', password: 'not-for-anyone-to-see' };
const silent = createServer(() => {});
let stops: Array<() => unknown> = [];
let url: string;

const portal = new TestPortal({
  config: async () => ({
    throughline: {
      metrics: {
        providers: [
          {
            name: 'prometheus',
            url,
            aliases: ['http://prometheus.monitoring.svc:9090'],
            options: credentials,
          },
          { name: 'anonymous', url },
          { name: 'down', url: `http://127.0.0.1:${await freePort()}` },
          {
            name: 'silent',
            url: `http://127.0.0.1:${(silent.address() as any).port}`,
            timeoutSeconds: 60,
          },
          { name: 'constant', type: 'constant', options: { value: 42 } },
        ],
      },
    },
  }),
});

async function sampled(series: string, value: number) {
  samples.set(series, value);
  const authorization = `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`;
  await waitFor(`${series} to be scraped`, async () => {
    const reply = await fetch(
      `${url}/api/v1/query?query=${encodeURIComponent(series)}`,
      { headers: { authorization } },
    );
    return (await reply.json()).data.result[0]?.value[1] === String(value);
  });
}

beforeAll(async () => {
  await new Promise<void>(resolve => silent.listen(0, '127.0.0.1', resolve));
  const exporter = await serveMetrics(() =>
    [...samples].map(sample => `${sample.join(' ')}\n`).join(''),
  );
  const prometheus = await startPrometheus({
    dataDir: join(portal.dir, 'prometheus'),
    scrape: [{ job: 'test', target: exporter.target }],
    basicAuth: credentials,
  });
  ({ url } = prometheus);
  stops = [prometheus.stop, exporter.stop, () => silent.close()];
  await portal.start();
  await sampled('fixed{team="payments"}', 4);
}, 300_000);
afterAll(async () => {
  await portal.stop();
  for (const stop of stops) await stop();
});

/** The rollout of an app whose post-evaluations are these, and its checks by name. */
async function evaluate(app: string, evaluations: any[], more: object = {}) {
  const postDeploymentEvaluations = evaluations.map(
    ({ metadata }) => metadata.name,
  );
  await portal.addApp(app, {
    'context.yaml': [
      context(app, { postDeploymentEvaluations, ...more }),
      ...evaluations,
    ],
    'api.yaml': spec(),
  });
  const rollout = await portal.rollout(app, 'dev', 1);
  const checks = await portal.checks(app, rollout.id);
  return {
    rollout,
    checks: Object.fromEntries(checks.map(check => [check.name, check])),
  };
}

describe('evaluations against Prometheus', () => {
  it.concurrent(
    'stop a promotion because of real samples, and let it go on after a retry',
    async () => {
      const series = (stage: string) =>
        `error_ratio{namespace="${portal.namespace('gated', stage)}"}`;
      await sampled(series('dev'), 0.25);
      await sampled(series('hardening'), 0);
      const { rollout, checks } = await evaluate(
        'gated',
        [
          evaluation(
            'errors',
            'error_ratio{namespace="{{ namespace }}"}',
            '< 0.01',
            {},
            { name: 'ratio' },
          ),
        ],
        { pipeline: 'default' },
      );

      expect(rollout).toMatchObject({
        state: 'Failed',
        reason: 'Post-evaluation errors failed: 0.25 is not < 0.01',
      });
      expect(checks.errors.objectives).toMatchObject([
        {
          value: 0.25,
          target: '< 0.01',
          outcome: 'missed',
          query: series('dev'),
        },
      ]);
      const { stages } = await portal.api.getRelease('gated', 1);
      expect(stages[1]).toMatchObject({ rollout: null, outlook: 'stopped' });
      await expect(
        portal.api.requestPromotion('gated', 'hardening', { release: 1 }),
      ).rejects.toMatchObject({ statusCode: 409 });
      const [{ spans }] = (await portal.api.getTrace('gated', rollout.id))
        .rollouts;
      expect(spans.find(({ name }) => name === 'errors')).toMatchObject({
        status: 'error',
        attributes: {
          'throughline.evaluation.ratio.value': 0.25,
          'throughline.evaluation.ratio.target': '< 0.01',
        },
      });

      await sampled(series('dev'), 0.001);
      expect(await portal.cli('retry', 'gated', 'dev', '--wait')).toMatchObject(
        { code: 0 },
      );
      expect(await portal.rollout('gated', 'hardening', 1)).toMatchObject({
        state: 'Succeeded',
      });
    },
  );

  it.concurrent(
    'fail for a reason of its own where there is no single number, even against !=',
    async () => {
      const warn = { blocking: false };
      const { rollout, checks } = await evaluate('odd', [
        evaluation('none', 'no_such_metric', '!= 1', warn),
        evaluation('nan', 'vector(0) / 0', '!= 1', warn),
        evaluation('infinite', 'vector(1) / 0', '> 1', warn),
        evaluation('several', 'fixed', '!= 1', warn),
        evaluation('down', 'vector(2)', '!= 1', warn, { provider: 'down' }),
        evaluation('refused', 'vector(2)', '!= 1', warn, {
          provider: 'anonymous',
        }),
        evaluation('typo', 'sum(', '!= 1', { ...warn, retries: 5 }),
      ]);

      expect(
        Object.values(checks).map(
          ({ state, objectives }) => `${state} ${objectives![0].outcome}`,
        ),
      ).toEqual(
        [
          'no-data',
          'not-a-number',
          'not-a-number',
          'several-series',
          'unreachable',
          'unreachable',
          'invalid',
        ].map(outcome => `Failed ${outcome}`),
      );
      expect(checks.several.reason).toContain('3 series, which differ in team');
      expect(checks.refused.reason).toContain('401: check its credentials');
      expect(checks.typo).toMatchObject({
        attempts: 1,
        reason: expect.stringContaining('parse error'),
      });
      expect(checks.typo.reason).not.toContain('attempt');
      expect(rollout).toMatchObject({
        state: 'Succeeded',
        reason: '1 workload ready, 7 non-blocking checks failed',
      });
      expect(rollout.warnings).toHaveLength(7);
      expect(JSON.stringify([checks, portal.log()])).not.toContain(
        credentials.password,
      );
    },
  );

  it.concurrent(
    'take a placeholder as text, in a string and in a regular expression',
    async () => {
      const { checks } = await evaluate(
        'escaped',
        [
          evaluation('string', 'fixed{team="{{ metadata.team }}"}', '== 9'),
          evaluation('regex', "fixed{team=~'{{ metadata.team }}'}", '== 9'),
          evaluation('bare', 'vector({{ metadata.limit }})', '== 2.5'),
        ],
        { metadata: { team: TRICKY, limit: '2.5' } },
      );
      expect(Object.values(checks).map(({ reason }) => reason)).toEqual([
        '9 is == 9',
        '9 is == 9',
        '2.5 is == 2.5',
      ]);
    },
  );

  it.concurrent('aggregate a range, and take a scalar', async () => {
    const over = (aggregation: string) => ({
      range: { interval: '100s', step: '1s', aggregation },
    });
    const { checks } = await evaluate(
      'ranged',
      ['min', 'max', 'avg', 'p90']
        .map(aggregation =>
          evaluation(
            aggregation,
            'vector(time())',
            '> 0',
            { delay: '0s' },
            over(aggregation),
          ),
        )
        .concat(evaluation('scalar', '1 + 1', '>= 2')),
    );
    const value = (name: string) => checks[name].objectives![0].value!;
    expect(
      ['max', 'avg', 'p90'].map(name => Math.round(value(name) - value('min'))),
    ).toEqual([100, 50, 90]);
    expect(checks.scalar.state).toBe('Succeeded');
  });

  it.concurrent(
    "try again until the target is met, and hold a workload's deploy until then",
    async () => {
      const series = 'ready{workload="api",version="7"}';
      await sampled(series, 0);
      await portal.addApp('patient', {
        'context.yaml': [
          context('patient'),
          evaluation(
            'ready',
            'ready{workload="{{ workload }}",version="{{ version }}"}',
            '== 1',
            { retries: 100, interval: '1s' },
          ),
        ],
        'api.yaml': spec('7', {
          context: { preDeploymentEvaluations: ['ready'] },
        }),
      });
      await portal.rollout('patient', 'dev', 1, ({ reason }) =>
        reason.includes('0 is not == 1 (attempt 2 of 101)'),
      );
      expect(
        await kubectlIn(portal.namespace('patient', 'dev')).list(
          DEPLOYED_KINDS,
        ),
      ).toEqual([]);

      samples.set(series, 1);
      expect(await portal.rollout('patient', 'dev', 1)).toMatchObject({
        state: 'Succeeded',
      });
    },
  );

  it.concurrent('measure only after their delay', async () => {
    const { checks } = await evaluate('delayed', [
      evaluation('now', 'time()', '> 0', { delay: '2s' }),
    ]);
    expect(
      checks.now.objectives![0].value! * 1000 -
        Date.parse(checks.now.startedAt!),
    ).toBeGreaterThanOrEqual(1999);
  });

  it.concurrent('look at nothing from before the deploy', async () => {
    const { checks } = await evaluate('settled', [
      evaluation('oldest', 'min_over_time(vector(time())[3s:1s])', '> 0'),
    ]);
    expect(checks.oldest.objectives![0].value! * 1000).toBeGreaterThanOrEqual(
      Date.parse(checks.oldest.startedAt!),
    );
  });

  it.concurrent("ask a module's provider", async () => {
    const { checks } = await evaluate('extended', [
      evaluation('answer', 'anything', '== 42', {}, { provider: 'constant' }),
    ]);
    expect(checks.answer.state).toBe('Succeeded');
  });

  it.concurrent(
    "work in Keptn's formats, at an address that the operator allows",
    async () => {
      const files = (app: string, targetServer: string) => {
        const keptn = (
          group: string,
          kind: string,
          name: string,
          body: object,
        ) => ({
          apiVersion: `${group}.keptn.sh/v1`,
          kind,
          metadata: { name, namespace: 'old' },
          spec: body,
        });
        return {
          'api.yaml': spec(),
          'keptn.yaml': [
            keptn('lifecycle', 'KeptnAppContext', app, {
              preDeploymentEvaluations: ['enough'],
            }),
            keptn('lifecycle', 'KeptnEvaluationDefinition', 'enough', {
              objectives: [
                {
                  keptnMetricRef: { name: 'payments' },
                  evaluationTarget: '>1',
                },
              ],
            }),
            keptn('metrics', 'KeptnMetric', 'payments', {
              provider: { name: 'mine' },
              query: "fixed{team='payments'}",
              fetchIntervalSeconds: 10,
            }),
            keptn('metrics', 'KeptnMetricsProvider', 'mine', {
              type: 'prometheus',
              targetServer,
            }),
          ],
        };
      };
      await portal.addApp(
        'keptn',
        files('keptn', 'http://prometheus.monitoring.svc:9090/'),
      );

      const { id } = await portal.rollout('keptn', 'dev', 1);
      expect(await portal.checks('keptn', id)).toMatchObject([
        { state: 'Succeeded', reason: '4 is > 1' },
      ]);
    },
  );

  it('hold no worker while a provider hangs', async () => {
    // More than there are workers.
    const apps = Array.from({ length: 17 }, (_, index) => `hung${index}`);
    const files = (app: string) => ({
      'context.yaml': [
        context(app, { preDeploymentEvaluations: ['one'] }),
        evaluation('one', 'vector(1)', '== 1', {}, { provider: 'silent' }),
      ],
      'api.yaml': spec(),
    });
    await Promise.all(apps.map(app => portal.addApp(app, files(app))));
    await Promise.all(
      apps.map(app =>
        portal.rollout(app, 'dev', 1, ({ reason }) =>
          reason.endsWith('measuring'),
        ),
      ),
    );

    await portal.addApp('bystander', {
      'context.yaml': context('bystander'),
      'api.yaml': spec(),
    });
    expect(await portal.rollout('bystander', 'dev', 1)).toMatchObject({
      state: 'Succeeded',
    });
    expect((await portal.api.getStatus('hung0')).stages[0].rollout?.state).toBe(
      'Running',
    );
  });
});
