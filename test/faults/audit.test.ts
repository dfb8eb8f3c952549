import { audit, PROMISES, type Evidence } from './audit';
import { CHARTED, MIGRATION, SETUP } from './charted';

function sound(): Evidence {
  const stages = ['dev', 'hardening', 'prod'];
  const rollouts: any[] = stages.map((stage, index) => ({
    app: 'shop',
    stage,
    release: 1,
    state: 'Succeeded',
    traceId: stage,
    workloads: [{ name: 'api', image: 'i:1' }],
    checks: [
      {
        id: `${stage}-task`,
        kind: 'task',
        state: 'Succeeded',
        attempts: 1,
        startedAt: 't',
      },
    ],
    spans: [
      {
        spanId: 'root',
        endTime: 't',
        links: [{ traceId: stages[index - 1] ?? 'ci' }],
      },
      {
        spanId: `${stage}-task`,
        parentSpanId: 'root',
        endTime: 't',
        links: [],
      },
    ],
  }));
  const write = {
    verb: 'create' as const,
    namespace: 'n',
    version: 1,
    release: 1,
    late: false,
  };
  return {
    accepted: [{ app: 'shop', release: 1, image: 'i:1', ciTrace: 'ci' }],
    periods: [{ fault: 'hang hook', from: 0, until: 1 }],
    rollouts,
    writes: [
      { ...write, resource: 'deployments', name: 'api' },
      { ...write, resource: 'jobs', name: 'job' },
    ],
    runs: Object.fromEntries(stages.map(stage => [`${stage}-task`, 1])),
    collected: rollouts.flatMap(({ traceId, spans }) =>
      spans.map((span: any) => ({ ...span, traceId })),
    ),
    cluster: {
      'shop dev': [
        'deployments/api i:1',
        'poddisruptionbudgets/api',
        'services/api',
      ],
    },
  };
}

function addPod(
  { rollouts, collected }: Evidence,
  spanId: string,
  endTime = 't',
) {
  const [{ spans, traceId }] = rollouts;
  const attributes = { 'k8s.pod.uid': 'uid' };
  const span: any = {
    spanId,
    parentSpanId: 'root',
    startTime: 's',
    endTime,
    attributes,
    links: [],
  };
  spans[0].startTime = 's';
  spans.push(span);
  collected.push({ ...span, traceId });
}

it.each<[string, (evidence: Evidence) => unknown, string[]]>([
  ['nothing', () => {}, []],
  [
    'a lost release',
    e => e.accepted.push({ ...e.accepted[0], release: 2 }),
    ['every accepted release ended'],
  ],
  [
    'a rollout that hangs',
    e => (e.rollouts[2].state = 'Running'),
    ['every accepted release ended'],
  ],
  [
    'a failure that no fault excuses',
    e => Object.assign(e.rollouts[2], { state: 'Failed', reason: 'lost' }),
    ['every accepted release ended'],
  ],
  [
    "a hook's failure while it did not hang",
    e =>
      Object.assign(e.rollouts[2], {
        state: 'Failed',
        reason: 'The hook at x failed on',
        createdAt: '2026',
        finishedAt: '2026',
      }),
    ['every accepted release ended'],
  ],
  [
    'a second Job',
    e => e.writes.push(e.writes[1]),
    ['each task attempt had one Job', 'nothing was deleted'],
  ],
  [
    'a Job that was stopped',
    e => e.writes.push({ ...e.writes[1], verb: 'delete' }),
    ['nothing was deleted'],
  ],
  [
    'a second run',
    e => e.runs['dev-task']++,
    ['each task attempt had one Job'],
  ],
  [
    'a span that was not sent',
    e => e.collected.pop(),
    ['no trace lost a span or a link'],
  ],
  ["nothing in a pod's span", e => addPod(e, 'a'), []],
  [
    "a pod's span that outlasts its parent",
    e => addPod(e, 'a', 'u'),
    ['no trace lost a span or a link'],
  ],
  [
    'a second span for one pod',
    e => ['a', 'b'].forEach(id => addPod(e, id)),
    ['no trace lost a span or a link'],
  ],
  [
    'a lost link',
    e => e.rollouts[1].spans[0].links.pop(),
    ['no trace lost a span or a link'],
  ],
  [
    'a leftover',
    e => e.cluster['shop dev'].push('services/extra'),
    ['the cluster equals the last rollout'],
  ],
  [
    'a stale write',
    e =>
      e.writes.push({ ...e.writes[0], verb: 'update', version: 2, release: 0 }),
    ['no older release overwrote a newer'],
  ],
  [
    'a deletion',
    e => e.writes.push({ ...e.writes[0], verb: 'delete' }),
    ['nothing was deleted'],
  ],
])('the audit finds %s', (_what, spoil, broken) => {
  const evidence = sound();
  spoil(evidence);
  expect(
    Object.entries(audit(evidence)).flatMap(([promise, found]) =>
      found.length > 0 ? [promise] : [],
    ),
  ).toEqual(broken);
});

describe('the audit of hooks', () => {
  const rollout = (release: number, hooks: Record<string, string>) => ({
    app: CHARTED,
    stage: 'dev',
    release,
    state: 'Succeeded',
    checks: Object.entries(hooks).map(([name, event]) => ({
      id: `${release}/${name}`,
      name,
      state: 'Succeeded',
      hook: { event },
    })),
  });
  const install = { [MIGRATION]: 'pre-install', [SETUP]: 'post-install' };
  const upgrade = { [MIGRATION]: 'pre-upgrade' };

  it.each<[string, Array<Record<string, string>>, number, RegExp]>([
    ['nothing', [install, upgrade], 1, /^$/],
    ['a second run', [install], 2, /ran 2 times/],
    ['a pass with no run', [install], 0, /ran 0 times/],
    ['a second install', [install, install], 1, /was installed/],
    ['an upgrade of nothing', [upgrade], 1, /was not installed/],
    ['a missing migration', [install, {}], 1, /without hook-migrate/],
  ])('finds %s', (_what, history, times, breach) => {
    const rollouts = history.map((hooks, at) => rollout(at + 1, hooks));
    const runs = Object.fromEntries(
      rollouts.flatMap(({ checks }) => checks.map(({ id }) => [id, times])),
    );
    const check =
      PROMISES['each hook ran once for each release that needed it'];
    const evidence: any = { rollouts: rollouts.reverse(), runs };
    expect([...check(evidence)].join()).toMatch(breach);
  });
});

it.each([
  [['ok', 'ok'], 0],
  [['ok', 'unset'], 1],
  [[], 1],
])(
  'the audit of a canary with the steps %j finds %d breaches',
  (statuses, breaches) => {
    const spans = statuses.map(status => ({ name: 'canary 25%', status }));
    const evidence: any = {
      rollouts: [2, 1].map(release => ({
        app: 'gradual',
        stage: 'prod',
        state: 'Succeeded',
        release,
        spans: release > 1 ? spans : [],
      })),
      writes: [1, 2].map(release => ({
        resource: 'deployments',
        name: 'api',
        namespace: 'x-gradual-prod',
        release,
      })),
    };
    expect([
      ...PROMISES['no release replaced the stable pods without its canary'](
        evidence,
      ),
    ]).toHaveLength(breaches);
  },
);
