import type { RolloutTrace, Span } from '@throughline/backstage-plugin-common';
import { aCommit } from '../__testUtils__/commits';
import { APPLIES, aSpan, at, OBSERVES, START } from '../__testUtils__/replies';
import { foldTime, type TimeScale } from '../trace/foldTime';
import { layOutLineage } from './layOutLineage';
import { lengthOf, type Waited } from './waitsOf';

const HOUR = 3_600;
const DAY = 24 * HOUR;

describe('the folded time scale', () => {
  /** In seconds. */
  const scaleOf = (work: number[][], width = 800, moments: number[] = []) =>
    foldTime(
      {
        moments: moments.map(time => time * 1_000),
        work: work.map(([from, to]) => ({
          from: from * 1_000,
          to: to * 1_000,
        })),
      },
      width,
    );
  const foldsOf = ({ stretches }: TimeScale) =>
    stretches
      .filter(({ folded }) => folded)
      .map(({ from, to }) => [from / 1_000, to / 1_000]);

  it('is linear where no wait is long', () => {
    const scale = scaleOf([
      [0, 60],
      [70, 100],
    ]);
    expect([-5, 0, 25, 100, 200].map(time => scale.x(time * 1_000))).toEqual([
      0, 0, 200, 800, 800,
    ]);
  });

  it('gives an hour and a week the same width, and the work the rest', () => {
    const { stretches } = scaleOf([
      [0, 2],
      [HOUR, HOUR + 4],
      [7 * DAY, 7 * DAY + 6],
    ]);
    expect(stretches.map(({ width }) => width)).toEqual([
      112, 64, 224, 64, 336,
    ]);
  });

  it.each([
    [
      'a pause of a few seconds',
      [
        [0, 0.1],
        [4, 4.1],
      ],
      [],
    ],
    [
      'a wait that is shorter than the work',
      [
        [0, 600],
        [700, 1_300],
      ],
      [],
    ],
    [
      'a wait that a parallel stage fills',
      [
        [0, 5],
        [5, 200],
        [200, 205],
      ],
      [],
    ],
    ['the only work there is', [[0, HOUR]], []],
    [
      'steps of like length',
      [
        [0, 600],
        [600, 1_500],
        [1_500, 3_000],
      ],
      [],
    ],
    [
      'a step that dwarfs the others',
      [
        [0, 5],
        [5, HOUR],
      ],
      [[5, HOUR]],
    ],
  ])('folds only what hides the rest: %s', (_, work, folds) => {
    expect(foldsOf(scaleOf(work))).toEqual(folds);
  });

  it('keeps a second readable beside minutes', () => {
    expect(
      scaleOf([
        [0, 1],
        [DAY, DAY + 280],
      ]).x(1_000),
    ).toBe(48);
  });

  it('narrows its folds for twelve stages, and outgrows a space that is too small', () => {
    const work = Array.from({ length: 12 }, (_, i) => [i * DAY, i * DAY + 3]);
    expect(scaleOf(work, 800).width).toBeCloseTo(800);
    expect(scaleOf(work, 300).width).toBe(12 * 48 + 11 * 14);
  });

  it('draws nothing from nothing, and a lone moment at the start', () => {
    expect(scaleOf([]).x(5)).toBe(0);
    expect(scaleOf([], 800, [7]).x(7_000)).toBe(0);
  });

  it('never runs backwards, leaves no hole and folds no moment away', () => {
    let seed = 1;
    const random = () => (seed = (seed * 16_807) % 2_147_483_647) / 2 ** 31;
    for (let round = 0; round < 200; round++) {
      let time = 0;
      const moments = Array.from(
        { length: 1 + (round % 30) },
        () => (time += Math.floor(10 ** (random() * 9))),
      );
      const work = moments
        .slice(1)
        .map((to, i) => ({ from: moments[i], to }))
        .filter(() => random() < 0.5);
      const { x, width, stretches } = foldTime({ moments, work }, 700);
      const places = moments.map(x);
      expect(places).toEqual([...places].sort((a, b) => a - b));
      expect(places.every(place => place >= 0 && place <= width + 1e-6)).toBe(
        true,
      );
      expect(width).toBeGreaterThan(699.99);
      expect(stretches.slice(1).map(({ from }) => from)).toEqual(
        stretches.slice(0, -1).map(({ to }) => to),
      );
      expect(
        stretches.filter(
          ({ folded, from, to }) =>
            folded && moments.some(m => from < m && m < to),
        ),
      ).toEqual([]);
    }
  });
});

describe("a lineage's layout", () => {
  const span = (kind: string, from: number, to?: number): Span =>
    aSpan(kind, {
      startTime: at(from),
      endTime: to === undefined ? undefined : at(to),
      attributes: { 'throughline.span.kind': kind },
    });
  function trace(
    stage: string,
    [from, to]: number[],
    parents: string[] = [],
    rest: Partial<RolloutTrace> = {},
    steps = [span('apply', from, to)],
  ): RolloutTrace {
    const links = parents.map(traceId => ({
      kind: 'promotion' as const,
      traceId,
      spanId: '',
    }));
    return {
      id: stage,
      stage,
      traits: APPLIES,
      traceId: stage,
      release: 1,
      state: 'Succeeded',
      releasedAt: at(0),
      spans: [{ ...span('rollout', from, to), links }, ...steps],
      ...rest,
    };
  }
  const layOut = (rollouts: RolloutTrace[], now = 9 * DAY) =>
    layOutLineage({ rollouts }, START + now * 1_000, 800);
  const told = (waits: Waited[]) =>
    waits.map(wait => [wait.cause, lengthOf(wait) / 1_000]);
  const dev = trace('dev', [0, 10]);
  const promotedBy = 'user:default/ana';

  it('gives all commits one fold, and puts none after the release', () => {
    const commits = [-3 * DAY, 60, -DAY].map((time, n) =>
      aCommit(String(n), { authoredAt: at(time) }),
    );
    const { written, scale } = layOutLineage(
      { rollouts: [dev] },
      START + 20_000,
      800,
      commits,
    );
    expect(written.map(({ at: time = 0 }) => (time - START) / 1_000)).toEqual([
      -3 * DAY,
      -DAY,
      0,
    ]);
    expect(scale.stretches.filter(({ folded }) => folded)).toMatchObject([
      { from: START - 3 * DAY * 1_000, to: START },
    ]);
  });

  it('puts each stage below those it came from, and joins a fan-in', () => {
    const { lanes, connectors } = layOut([
      trace('prod', [40, 50], ['eu', 'us']),
      trace('eu', [12, 40], ['dev']),
      trace('us', [10, 20], ['dev']),
      dev,
    ]);
    expect(lanes.map(({ rollout }) => rollout.stage)).toEqual([
      'dev',
      'us',
      'eu',
      'prod',
    ]);
    expect(
      connectors.map(({ source, target, x }) => [source, target, x]),
    ).toEqual([
      [-1, 0, 0],
      [0, 1, 160],
      [0, 2, 160],
      [1, 3, 320],
      [2, 3, 640],
    ]);
  });

  it('names each of the waits that overlap, and adds up one that came back', () => {
    const wait = (since: number, until: number) => ({
      since: at(since),
      until: at(until),
    });
    const { lanes } = layOut([
      trace('prod', [900, 910], ['dev'], {
        promotedBy,
        decision: {
          kind: 'manual',
          requestedAt: at(100),
          approvals: [{ by: 'user:default/bo', time: at(700) }],
          waits: [
            { kind: 'soak', ...wait(100, 310) },
            { kind: 'approval', ...wait(100, 700) },
            { kind: 'window', ...wait(200, 300) },
            { kind: 'window', ...wait(600, 900) },
          ],
        },
      }),
      dev,
    ]);
    expect(told(lanes[1].before)).toEqual([
      ['Promotion by user:default/ana', 90],
      ['Soak time', 210],
      ['Approval by user:default/bo', 600],
      ['Outside the promotion window', 400],
    ]);
  });

  it.each<[Partial<RolloutTrace>, string[], string, number]>([
    [
      { promotedBy, decision: { kind: 'bypass' } },
      [],
      'Hotfix by user:default/ana',
      500,
    ],
    [{ traits: OBSERVES }, ['dev'], 'Waiting for another tool to deploy', 490],
    [{ traits: APPLIES }, ['dev'], 'Waiting to start', 490],
    [{ decision: { kind: 'rollback' } }, ['dev'], 'Automatic rollback', 490],
    [{ promotedBy }, ['dev'], 'Promotion by user:default/ana', 490],
    [
      { promotedBy, traits: OBSERVES },
      ['dev'],
      'Retry by user:default/ana',
      490,
    ],
    [{}, ['dev'], 'Waiting to start', 490],
  ])('explains the time before %j', (rest, parents, cause, seconds) => {
    const { lanes } = layOut([trace('prod', [500, 510], parents, rest), dev]);
    expect(told(lanes[lanes.length - 1].before)).toEqual([[cause, seconds]]);
  });

  it('folds a step that still waits for a person, up to the present', () => {
    const waiting = trace('prod', [0], [], { state: 'Running' }, [
      span('commit', 0, 2),
      { ...span('sign', 2), title: 'Sign-off', awaitsPerson: true },
    ]);
    const within = (now: number) =>
      told(layOut([waiting], now).lanes[0].within);
    expect(within(62)).toEqual([['Sign-off', 60]]);
    expect(within(DAY + 2)).toEqual([['Sign-off', DAY]]);
  });

  it('never points backwards when something else deployed out of order', () => {
    const { lanes, connectors, scale } = layOut([
      trace('prod', [5, 20], ['dev'], { release: 2, releasedAt: at(5) }),
      dev,
    ]);
    expect(connectors[1].x).toBe(scale.x(lanes[1].from));
    expect(lanes[1].before).toEqual([]);
  });
});
