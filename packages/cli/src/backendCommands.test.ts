import {
  aRollout,
  cli,
  replies,
  requests,
  traits,
} from './__testUtils__/scriptedBackend';

const aStage = (
  name: string,
  after: string[],
  rollout: object | null = null,
) => ({
  name,
  after,
  driver: 'from-a-module',
  traits: traits(false),
  rollout,
  next: { reason: 'It is observed.' },
});
const observed = (rollout: object) => ({
  app: 'shop',
  source: { problems: [] },
  stages: [
    aStage('dev', []),
    aStage('hardening', ['dev']),
    aStage('prod', ['hardening'], rollout),
  ],
});

describe('retry', () => {
  const RETRY = 'POST /apps/shop/stages/prod/retry';
  const started = { rollout: aRollout({ state: 'Pending' }), created: true };

  it('follows the new rollout through an outage, prints each warning once and exits with 0', async () => {
    const warnings = ['smoke failed.'];
    replies[RETRY] = [started];
    replies['GET /apps/shop/rollouts/r2'] = [
      { rollout: aRollout({ state: 'Running', warnings }) },
      503,
      { rollout: aRollout({ warnings }) },
    ];
    const { code, out, err } = await cli('retry', 'shop', 'prod', '--wait');
    expect(code).toBe(0);
    expect(out).toBe('Retrying release 4 of shop in prod (trace t2)');
    expect(err.match(/prod: warning: smoke failed\./g)).toHaveLength(1);
  });

  it('exits with 1 when it fails again', async () => {
    replies[RETRY] = [started];
    replies['GET /apps/shop/rollouts/r2'] = [
      { rollout: aRollout({ state: 'Failed' }) },
    ];
    const { code, out } = await cli(
      'retry',
      'shop',
      'prod',
      '--wait',
      '--json',
    );
    expect([code, JSON.parse(out).rollout.state]).toEqual([1, 'Failed']);
  });

  it("shows a delivery of a module's kind by its title", async () => {
    const upload = {
      id: 'u',
      kind: 'upload',
      title: 'Bucket upload',
      name: 'eu-west',
      state: 'Succeeded',
      reason: 'Sent.',
      url: 'https://storage.example/7',
    };
    replies[RETRY] = [started];
    replies['GET /apps/shop/rollouts/r2'] = [
      { rollout: aRollout(), deliveries: [upload] },
    ];
    expect((await cli('retry', 'shop', 'prod', '--wait')).err).toContain(
      'prod: Bucket upload eu-west: Succeeded. Sent. https://storage.example/7',
    );
  });

  it('is not sent twice when its answer is lost', async () => {
    replies[RETRY] = [502, started];
    expect((await cli('retry', 'shop', 'prod', '--wait')).code).toBe(1);
    expect(requests).toHaveLength(1);
  });
});

it('aborts with the reason given', async () => {
  replies['POST /apps/shop/stages/prod/abort'] = [
    aRollout({ state: 'Aborted' }),
  ];
  const { code, out } = await cli(
    'abort',
    'shop',
    'prod',
    '--reason',
    'wrong image',
  );
  expect([code, requests.at(-1)?.body]).toEqual([0, { reason: 'wrong image' }]);
  expect(out).toContain('Aborted release 4 of shop in prod');
});

it('says that it was a rollback which it aborted', async () => {
  replies['POST /apps/shop/stages/prod/abort'] = [
    aRollout({ state: 'Aborted', decision: { kind: 'rollback' } }),
  ];
  expect((await cli('abort', 'shop', 'prod')).out).toContain(
    'Aborted the rollback to release 4 of shop in prod',
  );
});

const aborted = aRollout({ state: 'Aborted' });
const pause = { source: 'request', by: 'user:default/ana', reason: 'fire' };

it.each([
  ['pause', {}, 'Paused shop in prod'],
  [
    'pause',
    { pause: { ...pause, source: 'annotation' } },
    'Paused shop in prod',
  ],
  [
    'pause',
    { pause },
    'Nothing changed: shop in prod is already paused by ana (fire)',
  ],
  ['resume', { pause }, 'Resumed shop in prod'],
  ['resume', {}, 'Nothing changed: shop in prod is not paused'],
  ['abort', { rollout: aRollout({ state: 'Running' }) }, 'Aborted release 4'],
  [
    'abort',
    { rollout: aborted },
    'Nothing changed: release 4 of shop in prod was already aborted.',
  ],
  [
    'abort',
    { rollout: aborted, leftRunning: ['migrate'] },
    'Stopping the work that was left running',
  ],
])('%s of a stage with %j says "%s"', async (command, before, said) => {
  const route = `POST /apps/shop/stages/prod/${command}`;
  replies['GET /apps/shop'] = [{ stages: [{ name: 'prod', ...before }] }];
  replies['GET /apps/shop/stages/prod/edits'] = [{ summary: '', edits: [] }];
  replies[route] = [aborted];
  const { code, out } = await cli(command, 'shop', 'prod');
  expect([code, requests.at(-1)?.route, out.slice(0, said.length)]).toEqual([
    0,
    route,
    said,
  ]);
});

it('does not call a rollout aborted when only its leftover work was stopped', async () => {
  replies['POST /apps/shop/stages/prod/abort'] = [aRollout()];
  expect((await cli('abort', 'shop', 'prod')).out).toContain(
    'had already ended as Succeeded',
  );
});

describe('apps', () => {
  const tickets = {
    app: 'tickets',
    discovered: true,
    stages: [{ name: 'dev', release: 3, state: 'Failed' }],
  };
  beforeEach(() => {
    replies['GET /apps?limit=200'] = [
      {
        items: [
          {
            app: 'shop',
            owner: 'group:default/a',
            entityRef: 'system:default/shop',
          },
        ],
        nextCursor: 'a',
      },
    ];
    replies['GET /apps?limit=200&cursor=a'] = [{ items: [], nextCursor: 'b' }];
    replies['GET /apps?limit=200&cursor=b'] = [{ items: [tickets] }];
  });

  it('lists every page', async () => {
    const { out } = await cli('apps');
    expect(out).toMatch(/shop +a +system:default\/shop +no +-/);
    expect(out).toMatch(/tickets +- +none +yes +dev: 3 Failed/);
  });

  it('says where the cluster differs from the newest rollout', async () => {
    const stage = (name: string, health: string, more: object) => ({
      name,
      release: 3,
      state: 'Succeeded',
      health: { state: health },
      ...more,
    });
    const stages = [
      stage('dev', 'healthy', { runningRelease: 3 }),
      stage('qa', 'healthy', { runningRelease: 2, leftBehind: true }),
      stage('prod', 'degraded', {}),
      stage('eu', 'healthy', {
        runningRelease: 3,
        rejected: true,
        paused: true,
      }),
      stage('us', 'degraded', { runsNothing: true }),
    ];
    replies['GET /apps?limit=200'] = [{ items: [{ app: 'shop', stages }] }];
    expect((await cli('apps')).out).toContain(
      'dev: 3 Succeeded, qa: 3 Succeeded (runs 2; left workloads behind), prod: 3 Succeeded (no single release runs; degraded), eu: 3 Succeeded (3 was rejected; paused), us: 3 Succeeded (runs nothing; degraded)',
    );
  });

  it('keeps only discovered apps when asked', async () => {
    const { out } = await cli('apps', '--discovered', '--json');
    expect(JSON.parse(out)).toEqual({ items: [tickets] });
  });
});

describe('dora', () => {
  it('tells a measure of zero from one that is absent', async () => {
    replies['GET /apps/shop/dora?days=365'] = [
      {
        stages: [
          {
            name: 'prod',
            deployments: 1,
            failures: 0,
            deploymentsPerDay: 1 / 365,
            leadTimeSeconds: 5400,
            changeFailureRate: 0,
          },
        ],
        units: { frequency: 'month', leadTime: 'hour', recoveryTime: 'second' },
      },
    ];
    expect((await cli('dora', 'shop', '--days', '365')).out).toMatch(
      /prod +1 +0 +0\.0822 +1\.5 h +0% +-/,
    );
  });

  it('shows all stages in one unit, and the apps behind the figures', async () => {
    const figures = { deployments: 4, failures: 1, deploymentsPerDay: 1 };
    const ledger = { app: 'ledger', ...figures, leadTimeSeconds: 7200 };
    const causes = {
      frequency: [],
      leadTime: [ledger],
      failures: [ledger],
      recoveryTime: [],
    };
    replies['GET /fleet/dora'] = [
      {
        stages: [
          { name: 'dev', ...figures, leadTimeSeconds: 20 },
          { name: 'prod', ...figures, leadTimeSeconds: 7200, causes },
        ],
        units: { frequency: 'week', leadTime: 'hour', recoveryTime: 'second' },
      },
    ];
    expect((await cli('dora')).out).toMatch(
      /PER WEEK.*\ndev .* 7 +<0\.1 h.*\nprod .* 7 +2 h[^]*In prod:\n.*lead time +ledger \(2 h\)\n.*failures +ledger \(1 of 4\)$/,
    );
  });

  it.each(['0', '366', '1.5'])('exits with 2 for --days %s', async days => {
    expect((await cli('dora', 'shop', '--days', days)).code).toBe(2);
  });
});

it('shows observed stages, warnings and trace URLs in the status', async () => {
  replies['GET /apps/shop'] = [
    observed(
      aRollout({
        warnings: ['No gate.'],
        traceUrl: 'https://traces.example/t2',
      }),
    ),
  ];
  const { out } = await cli('status', 'shop');
  expect(out).toMatch(/prod \(observed\) +4 +Succeeded/);
  expect(out).toContain('prod: warning: No gate.');
  expect(out).toContain('prod: trace at https://traces.example/t2');
});

it('shows in the status what runs, beside what is wanted', async () => {
  const workload = (name: string, images: string[], more = {}) => ({
    workload: name,
    images,
    ready: 1,
    desired: 2,
    ...more,
  });
  const stages = [
    {
      ...aStage('dev', [], aRollout()),
      health: {
        state: 'degraded',
        reason: 'web: it is gone',
        since: '2026-03-02T12:00:00.123Z',
      },
      running: [
        workload('api', ['r/api:1', 'r/api:2'], {
          wantedImage: 'r/api:2',
          edits: ['Someone added a command.'],
        }),
        workload('web', [], { wantedImage: 'r/web:7', ready: 0 }),
      ],
    },
    {
      ...aStage('prod', [], aRollout()),
      health: { state: 'unreachable', reason: 'No answer', seenAt: 'dawn' },
      runningRelease: 3,
      running: [workload('api', ['fork/api:2'], { wantedImage: 'r/api:2' })],
    },
  ];
  const leftBehind = [
    {
      stage: 'qa',
      cluster: 'old',
      namespace: 'shop-qa',
      running: [workload('api', ['r/api:0'])],
    },
  ];
  replies['GET /apps/shop'] = [{ ...observed({}), stages, leftBehind }];
  const { out } = await cli('status', 'shop');
  expect(out).toMatch(
    /dev .* api 1 \+ 2 \(wanted 2\), web missing \(wanted 7\) +degraded 1\/4 .* when the rollout ended\n/,
  );
  expect(out).toMatch(/api fork\/api:2 \(wanted r\/api:2\) +unreachable {2}/);
  expect(out).toContain(
    [
      'dev is degraded since 2026-03-02T12:00:00Z: web: it is gone',
      'dev: Someone added a command.',
      'prod: No answer. The versions shown were seen at dawn',
      'prod runs release 3',
      'Left behind by qa, in namespace shop-qa of cluster old: api 0, 1/2 pods ready',
    ].join('\n'),
  );
});

it('does not redeploy an observed stage', async () => {
  replies['GET /apps/shop'] = [observed(aRollout())];
  expect((await cli('redeploy', 'shop')).err).toContain(
    'something else deploys',
  );
  expect(requests).toHaveLength(1);
});

it.each(['status', 'redeploy'])(
  '%s names the fix if the backend is older than the CLI',
  async command => {
    const stage = { ...aStage('dev', [], aRollout()), traits: undefined };
    replies['GET /apps/shop'] = [{ ...observed({}), stages: [stage] }];
    expect(await cli(command, 'shop')).toMatchObject({
      code: 1,
      err: expect.stringContaining('older than this CLI. Upgrade it'),
    });
  },
);

describe('trace', () => {
  const aSpan = (name: string, attributes: object) => ({
    name,
    spanId: name,
    parentSpanId: name === 'root' ? null : 'root',
    startTime: '2026-03-01T10:00:00.000Z',
    endTime: '2026-03-01T10:00:05.000Z',
    links: [],
    attributes: { 'throughline.state': 'Succeeded', ...attributes },
  });
  const aTrace = (stage: string, release: number, ...more: object[]) => ({
    ...aRollout({
      stage,
      release,
      traceUrl: `https://traces.example/${stage}`,
    }),
    spans: [
      aSpan('root', { 'k8s.namespace.name': `shop-${stage}` }),
      aSpan('api', {
        'throughline.span.kind': 'workload',
        'throughline.workload.version': '1.4',
      }),
      ...more,
    ],
  });
  async function trace(...rollouts: object[]) {
    replies['GET /apps/shop'] = [observed(aRollout())];
    replies['GET /apps/shop/rollouts/r2/trace'] = [{ rollouts }];
    return (await cli('trace', 'shop', 'prod')).out;
  }

  it('says where the same versions were, under other release numbers, and where the trail ends', async () => {
    const out = await trace(aTrace('prod', 4), aTrace('hardening', 2));
    expect(out).toMatch(
      /hardening +2 +Succeeded +2026-03-01T10:00:05Z +shop-hardening +api 1\.4/,
    );
    expect(out.match(/Not traced to \w+/g)).toEqual(['Not traced to dev']);
    expect(out).toContain('https://traces.example/hardening');
  });

  it("gives each objective's value against its target", async () => {
    const out = await trace(
      aTrace(
        'prod',
        4,
        aSpan('health', {
          'throughline.evaluation.http.errors.value': 0,
          'throughline.evaluation.http.errors.target': '< 0.01',
          'throughline.evaluation.http.errors.outcome': 'met',
          'throughline.evaluation.2.target': '> 1',
          'throughline.evaluation.2.outcome': 'no-data',
        }),
      ),
    );
    expect(out).toContain(
      'objective http.errors: value 0, target < 0.01 (met)',
    );
    expect(out).toContain('objective 2: no value, target > 1 (no-data)');
  });
});
