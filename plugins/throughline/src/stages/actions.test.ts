import type {
  Rollout,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { FakeApi } from '../__testUtils__/FakeApi';
import {
  anApproval,
  aRollout,
  aStage,
  at,
  runs,
} from '../__testUtils__/replies';
import { actionsOf } from './actions';

const REJECTED = { by: 'user:default/ana', time: at(0) };
const WAITING = { waiting: [anApproval('prod', 4).pending] };

/** Release 2 has succeeded in prod, and release 3 came next. */
function offered(
  rollout: Partial<Rollout>,
  rest: Partial<StageStatus> = {},
): { main?: string; all: string[] } {
  const stage = aStage('prod', {
    rollout: aRollout('prod', 3, rollout),
    lastSucceeded: aRollout('prod', 2),
    rollback: { release: 2, reason: 'It is the last good one.' },
    ...runs(3),
    ...rest,
  });
  const { primary, others } = actionsOf(stage, new FakeApi([stage]).status, []);
  return {
    main: primary?.verb ?? primary?.label,
    all: [primary ?? [], others].flat().map(({ label }) => label),
  };
}

describe("a stage's main button", () => {
  it.each<[string, string | undefined, Partial<Rollout>, Partial<StageStatus>]>(
    [
      ['after a failure', 'Roll back', { state: 'Failed' }, {}],
      [
        'after a failure, with a newer release ready',
        'Roll back',
        { state: 'Failed' },
        { next: { release: 4, reason: '' } },
      ],
      [
        'after a failure, under a pause',
        'Roll back',
        { state: 'Failed' },
        { pause: { by: 'ana', source: 'request', since: at(0) } },
      ],
      [
        'after a failure with no way back',
        'Retry',
        { state: 'Failed' },
        { rollback: { reason: 'There is none.' } },
      ],
      [
        'after an abort that left the stage changed',
        'Roll back',
        { state: 'Aborted' },
        {},
      ],
      [
        'after an abort that changed nothing',
        'Retry',
        { state: 'Aborted' },
        runs(2),
      ],
      [
        'after an aborted rollback',
        'Roll back',
        { state: 'Aborted', decision: { kind: 'rollback' } },
        runs(2),
      ],
      [
        'while a rejected release runs',
        'Roll back',
        {},
        { rejected: REJECTED },
      ],
      [
        'after an abort that cannot be retried now',
        undefined,
        { state: 'Aborted' },
        { ...runs(2), retry: { reason: 'It is frozen.' } },
      ],
      ['during a rollout', 'Abort', { state: 'Running' }, {}],
      ['after a success', undefined, {}, {}],
    ],
  )('%s is %s', (_, main, rollout, rest) => {
    expect(offered(rollout, rest).main).toBe(main);
  });
});

describe("a stage's menu", () => {
  it.each<[string, Partial<Rollout>, Partial<StageStatus>, string[]]>([
    [
      'the waiting release, not the good one',
      {},
      WAITING,
      ['Reject release 4'],
    ],
    [
      'the release that can be promoted',
      {},
      { next: { release: 4, reason: '' } },
      ['Reject release 4'],
    ],
    [
      'both a waiting release and a failed one',
      { state: 'Failed' },
      WAITING,
      ['Reject release 4', 'Reject release 3'],
    ],
    ['the release that runs, if none waits', {}, {}, ['Reject release 3']],
    [
      'what an aborted rollback was to take out, not the good release',
      { state: 'Aborted', decision: { kind: 'rollback', rolledBack: 5 } },
      {},
      ['Reject release 5'],
    ],
    [
      'both releases of a failed rollback',
      { state: 'Failed', decision: { kind: 'rollback', rolledBack: 5 } },
      {},
      ['Reject release 5', 'Reject release 3'],
    ],
    [
      'a failed fix, and the failed release that still runs',
      { state: 'Failed', release: 4 },
      { rollback: { release: 2, leaves: 3, reason: '' } },
      ['Reject release 4', 'Reject release 3'],
    ],
    [
      'a release that failed its pre-task, not the good one that still runs',
      { state: 'Failed' },
      { rollback: { release: 1, leaves: 2, reason: '' } },
      ['Reject release 3'],
    ],
    [
      'no release twice',
      {},
      { ...WAITING, rejected: REJECTED },
      ['Reject release 4', 'Reinstate release 3'],
    ],
  ])('offers to reject %s', (_, rollout, rest, labels) => {
    expect(
      offered(rollout, rest).all.filter(label =>
        /^Re(ject|instate)/.test(label),
      ),
    ).toEqual(labels);
  });

  it('has no Retry for a rejected release', () => {
    expect(offered({ state: 'Failed' }).all).toContain('Retry');
    expect(
      offered({ state: 'Failed' }, { rejected: REJECTED }).all,
    ).not.toContain('Retry');
  });
});
