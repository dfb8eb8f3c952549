import * as fc from 'fast-check';
import type { PastRollout } from '../../model/history';
import { DAY_MS, measure, measurerOf } from './measure';

const leaf = (kind: string, phase: string, more = {}) => ({
  kind,
  role: phase === 'deploy' ? 'deploy' : 'check',
  phase,
  startedAt: 1,
  ...more,
});
const applied = leaf('apply', 'deploy', { writtenAt: 1 });
const ENDS = {
  ok: ['Succeeded'],
  superseded: ['Superseded'],
  failed: ['Failed', applied, leaf('evaluation', 'post-evaluations')],
  stopped: [
    'Failed',
    leaf('task', 'pre-tasks'),
    { kind: 'apply', role: 'deploy' },
  ],
  aborted: ['Aborted', { ...applied, state: 'Aborted' }],
  abortedInPause: ['Aborted', leaf('apply', 'deploy', { state: 'Aborted' })],
  failedToPromote: ['Failed', applied, leaf('task', 'promotion-tasks')],
} as const;

/** Release n is cut at second n. */
function rollout(
  release: number,
  end: keyof typeof ENDS,
  second: number,
  more: Partial<PastRollout> = {},
): PastRollout {
  const [state, ...children] = ENDS[end];
  return {
    app: 'shop',
    sequence: release,
    createdAt: second * 1000,
    stage: 'prod',
    release,
    state,
    traceId: `t${second}`,
    releasedAt: release * 1000,
    finishedAt: second * 1000,
    upstream: [],
    root: children.length > 0 ? ({ children } as any) : undefined,
    ...more,
  };
}
const WINDOW = { since: 0, until: 2 * DAY_MS };
const prod = (...history: PastRollout[]) =>
  measure(history, WINDOW, ['prod'])[0];

it('leaves out the measures of a stage with no history', () => {
  expect(prod()).toEqual({
    name: 'prod',
    deployments: 0,
    failures: 0,
    deploymentsPerDay: 0,
    days: [],
  });
});

it('takes medians, and counts failures in a row as one outage', () => {
  expect(
    prod(
      rollout(1, 'ok', 11),
      rollout(2, 'failed', 20),
      rollout(3, 'aborted', 30),
      rollout(4, 'ok', 86_404),
    ),
  ).toEqual({
    name: 'prod',
    deployments: 4,
    failures: 2,
    deploymentsPerDay: 1,
    leadTimeSeconds: (10 + 86_400) / 2,
    changeFailureRate: 0.5,
    recoveryTimeSeconds: 86_384,
    days: [
      { date: '1970-01-01', deployments: 3, failures: 2 },
      { date: '1970-01-02', deployments: 1, failures: 0 },
    ],
  });
});

it.each(['stopped', 'superseded', 'abortedInPause'] as const)(
  'does not count a rollout that was %s',
  end => expect(prod(rollout(1, end, 10)).deployments).toBe(0),
);

it('does not blame a change for its promotion task', () => {
  expect(prod(rollout(1, 'failedToPromote', 10))).toMatchObject({
    deployments: 1,
    failures: 0,
  });
});

it('counts retries and redeploys of a release as one deployment', () => {
  expect(
    prod(
      rollout(1, 'failed', 10),
      rollout(1, 'failed', 20),
      rollout(1, 'ok', 31),
      rollout(1, 'ok', 40),
    ),
  ).toMatchObject({
    deployments: 1,
    failures: 1,
    deploymentsPerDay: 0.5,
    leadTimeSeconds: 30,
    recoveryTimeSeconds: 21,
  });
});

it('counts what was rolled back as failed, and the rollback as the recovery', () => {
  expect(
    prod(rollout(1, 'ok', 11), rollout(2, 'ok', 22), rollout(1, 'ok', 900)),
  ).toMatchObject({
    deployments: 3,
    failures: 1,
    leadTimeSeconds: 15,
    recoveryTimeSeconds: 878,
  });
});

it("starts a discovered release's lead time at the start of its lineage", () => {
  expect(
    prod(
      rollout(1, 'ok', 5, { stage: 'dev' }),
      rollout(20, 'ok', 25, { stage: 'hardening', upstream: ['t5', 'ci'] }),
      rollout(50, 'ok', 61, { upstream: ['t25'] }),
    ).leadTimeSeconds,
  ).toBe(60);
});

it('measures a recovery in the window from a failure before it', () => {
  const history = [rollout(1, 'failed', 10), rollout(2, 'ok', 110)];
  expect(measure(history, { ...WINDOW, since: 50_000 })).toMatchObject([
    { deployments: 1, failures: 0, recoveryTimeSeconds: 100 },
  ]);
});

describe('a stage whose older rollouts are gone', () => {
  const retention = { count: 4, ageMs: 180 * DAY_MS };
  const until = 30 * DAY_MS;
  /** Two a day, with these numbers, up to the end of the window. */
  const perDay = (numbers: number[], limits = retention) =>
    measure(
      numbers.map((n, index) =>
        rollout(
          n,
          'ok',
          (until - ((numbers.length - index) * DAY_MS) / 2) / 1000,
        ),
      ),
      { since: 0, until, retention: limits },
    )[0].deploymentsPerDay;

  it('is measured over the time that its record covers', () => {
    expect(perDay([57, 58, 59, 60])).toBe(2);
    expect(perDay([59, 60], { count: 4, ageMs: DAY_MS })).toBe(2);
  });

  it('is measured over the whole window while nothing in it is gone', () => {
    expect(perDay([1, 2, 3, 4])).toBe(4 / 30);
    expect(perDay([58, 59, 60])).toBe(3 / 30);
  });
});

it('counts a discovered return to older versions as a rollback', () => {
  const history = ['1', '2', '1', '2', '2'].map((versions, index) =>
    rollout(index + 1, 'ok', 10 * (index + 1), { versions }),
  );
  expect(prod(...history)).toMatchObject({
    deployments: 5,
    failures: 1,
    recoveryTimeSeconds: 10,
  });
});

it('measures a later window from what it keeps as from the whole history', async () => {
  const some = fc.array(
    fc.record({
      release: fc.integer({ min: 1, max: 6 }),
      end: fc.constantFrom(...(Object.keys(ENDS) as Array<keyof typeof ENDS>)),
      stage: fc.constantFrom('dev', 'prod'),
    }),
    { maxLength: 20, size: 'max' },
  );
  await fc.assert(
    fc.asyncProperty(
      some,
      fc.nat(20),
      fc.nat(20),
      fc.nat(1),
      (ends, start, later, removed) => {
        const history = ends.map(({ release, end, stage }, at) =>
          rollout(release, end, at + 10, { stage, sequence: at + 1 + removed }),
        );
        const retention = { count: 3, ageMs: 15_000 };
        const windowAt = (second: number) => ({
          since: (start + 10 + second) * 1000,
          until: (31 + second) * 1000,
        });
        expect(
          measurerOf(history, windowAt(0), retention)(windowAt(later)),
        ).toEqual(measure(history, { ...windowAt(later), retention }));
      },
    ),
  );
});
