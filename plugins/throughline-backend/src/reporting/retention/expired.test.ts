import { expired } from './expired';

/** Oldest first, one a day: [stage, release, state, the index of the rollout that it was promoted from]. */
function gone(
  history: Array<[string, number, string, number?]>,
  limits: { count: number; since: number },
  verified: string[] = [],
  policy: { waiting?: number[]; marks?: any[] } = {},
) {
  const rollouts: any[] = history
    .map(([stage, release, state, from], day) => ({
      id: `${stage} ${release}`,
      stage,
      release,
      state,
      traceId: `t${day}`,
      createdAt: day,
      linked: [`t${from}`],
    }))
    .reverse();
  const stages = [...new Set(rollouts.map(({ stage }) => stage))].map(
    stage => ({
      stage,
      rolloutId: rollouts.find(rollout => rollout.stage === stage).id,
      memory: {
        verified: verified.map(rollout => ({
          rollout,
          workload: 'api',
          fingerprint: '',
        })),
      },
    }),
  );
  const releases = [...new Set(rollouts.map(({ release }) => release))]
    .sort((a, b) => b - a)
    .map(id => ({ id, createdAt: id }));
  return expired(
    { rollouts, stages, releases, waiting: [], marks: [], ...policy },
    limits,
  );
}
const passes = (count: number) =>
  Array.from({ length: count }, (_, index): [string, number, string] => [
    'dev',
    index + 1,
    'Succeeded',
  ]);

describe('retention', () => {
  it('keeps a rejected release while one from before the rejection stays', () => {
    const withRejectionAt = (time: number) =>
      gone(passes(6), { count: 1, since: 0 }, [], {
        marks: [{ kind: 'rejected', release: 2, stage: '', time }],
      }).releases;
    expect(withRejectionAt(6)).toEqual([4, 3, 1]);
    expect(withRejectionAt(3)).toEqual([4, 3, 2, 1]);
  });

  it('removes what is past the count', () => {
    expect(gone(passes(5), { count: 3, since: 0 })).toEqual({
      rollouts: ['dev 2', 'dev 1'],
      releases: [2, 1],
    });
  });

  it('removes what is too old, but never what runs or the release to go back to', () => {
    expect(gone(passes(4), { count: 100, since: 1000 }).rollouts).toEqual([
      'dev 2',
      'dev 1',
    ]);
  });

  it('keeps the last two good releases behind a run of failures', () => {
    const history: any = [
      ...passes(3),
      ['dev', 4, 'Failed'],
      ['dev', 5, 'Failed'],
    ];
    expect(gone(history, { count: 1, since: 0 }).rollouts).toEqual([
      'dev 4',
      'dev 1',
    ]);
  });

  it('keeps a release that waits in line, with its pass', () => {
    expect(
      gone(passes(5), { count: 1, since: 0 }, [], { waiting: [2] }),
    ).toEqual({
      rollouts: ['dev 3', 'dev 1'],
      releases: [3, 1],
    });
  });

  it('keeps what a rollback would take past rejected and rolled-back releases', () => {
    const marks = [
      { kind: 'rejected', release: 4, stage: '' },
      { kind: 'rolled-back', release: 3, stage: 'dev' },
    ];
    expect(
      gone(passes(5), { count: 1, since: 0 }, [], { marks }).rollouts,
    ).toEqual(['dev 4', 'dev 3', 'dev 1']);
  });

  it("keeps an old stage's lineage, and a rollout whose objects are still repaired from", () => {
    const history: any = [
      ['dev', 1, 'Succeeded'],
      ['prod', 1, 'Succeeded', 0],
      ['dev', 2, 'Failed'],
      ['dev', 3, 'Failed'],
      ...passes(6).slice(3),
    ];
    expect(
      gone(history, { count: 1, since: 1000 }, ['dev 2']).rollouts,
    ).toEqual(['dev 4', 'dev 3']);
  });
});
