import { isFinished } from '@throughline/backstage-plugin-common';
import * as fc from 'fast-check';
import {
  VIA_ARGOCD,
  VIA_GIT_AND_ARGOCD,
  viaGit,
} from '../../__testUtils__/pipelinesOf';
import {
  advanced,
  ended,
  labelOf,
  PLACE,
  planOf,
  type Case,
} from './__testUtils__/plans';
import { close } from './advance';
import type { GroupStep, LeafStep } from './steps';
import { isCheck, isDelivery, leavesOf, walk } from './tree';

const TASKS = ['t0', 't1', 't2', 't3'];
const EVALUATIONS = ['e0', 'e1', 'e2'];
const rarely = fc.nat(4).map(n => n === 4);

/** A check needs only earlier ones, and a list is the first few, so no list lacks a need. */
const checksOf = (names: string[]) =>
  names.map((name, index) =>
    fc
      .tuple(fc.subarray(names.slice(0, index)), rarely, rarely)
      .map(([needs, lenient, elsewhere]): [string, object] => [
        name,
        {
          needs,
          ...(lenient && { blocking: false }),
          ...(elsewhere && { stages: ['prod'] }),
        },
      ]),
  );
const listOf = (names: string[]) =>
  fc.nat(names.length).chain(length => {
    const bounds = { minLength: length, maxLength: length };
    return fc.shuffledSubarray(names.slice(0, length), bounds);
  });
const lists = {
  preDeploymentTasks: listOf(TASKS),
  preDeploymentEvaluations: listOf(EVALUATIONS),
  postDeploymentTasks: listOf(TASKS),
  postDeploymentEvaluations: listOf(EVALUATIONS),
};
const STALE = { ...PLACE, kind: 'Service', name: 'old', workload: 'old' };

const cases: fc.Arbitrary<Case> = fc.record({
  context: fc.record({ ...lists, promotionTasks: listOf(TASKS) }),
  workloads: fc.dictionary(
    fc.constantFrom('api', 'web', 'jobs'),
    fc.record(lists),
    {
      minKeys: 1,
    },
  ),
  checks: fc
    .tuple(...checksOf(TASKS), ...checksOf(EVALUATIONS))
    .map(entries => Object.fromEntries(entries)),
  stage: fc.constantFrom({}, viaGit(), VIA_GIT_AND_ARGOCD, VIA_ARGOCD),
  rollback: rarely,
  memory: fc.constantFrom({}, { inventory: [STALE] }),
  keptns: fc.subarray(TASKS, { maxLength: 1 }),
});

/** Each move ends one of the running steps. `failures` are the numbers of the moves that fail it. */
const games = fc.record({
  given: cases,
  picks: fc.array(fc.nat(7), { minLength: 1, maxLength: 30 }),
  failures: fc.array(fc.nat(40), { maxLength: 3 }),
});

/** Checks each of many rollouts, as its states from the first to the last. Between two it is stored, as JSON. */
function forAnyRollout(check: (states: GroupStep[], given: Case) => void) {
  const property = fc.property(games, ({ given, picks, failures }) => {
    const states = [advanced(planOf(given).root, 0)];
    for (let now = 1; ; now++) {
      const root: GroupStep = JSON.parse(JSON.stringify(states.at(-1)));
      const running = leavesOf(root).filter(({ state }) => state === 'Running');
      if (isFinished(root.state) || running.length === 0) break;
      const step = running[picks[now % picks.length] % running.length];
      const state = failures.includes(now) ? 'Failed' : 'Succeeded';
      states.push(advanced(ended(root, step, state, now), now));
    }
    check(states, given);
  });
  return fc.assert(property, { seed: 20261230, numRuns: 150 });
}

const leavesAtEnd = (states: GroupStep[]) => leavesOf(states.at(-1)!);
const stops = (step: LeafStep) =>
  step.state === 'Failed' && (!isCheck(step) || step.blocking !== false);

const PHASES = [
  'pre-tasks',
  'pre-evaluations',
  'deploy',
  'post-tasks',
  'post-evaluations',
  'promotion-tasks',
];
const DELIVERIES = ['commit', 'merge', 'sync'];

/** The order that the manual promises, worked out without the tree's shape. */
function mustPrecede(a: LeafStep, b: LeafStep, checks: any): boolean {
  const inApp = (step: LeafStep) =>
    PHASES.indexOf(step.workload ? 'deploy' : step.phase!);
  const own = (step: LeafStep) => PHASES.indexOf(step.phase!);
  const deploy = PHASES.indexOf('deploy');
  const needs = (name: string): string[] =>
    checks[name].needs.flatMap((need: string) => [need, ...needs(need)]);

  if (inApp(a) !== inApp(b)) return inApp(a) < inApp(b);
  if (a.kind === 'prune' || b.kind === 'prune') return a.kind !== 'prune';
  if (isDelivery(a) && isDelivery(b))
    return DELIVERIES.indexOf(a.kind) < DELIVERIES.indexOf(b.kind);
  if (isDelivery(a)) return own(b) >= deploy;
  if (isDelivery(b)) return own(a) < deploy;
  if (a.workload !== b.workload) return false;
  if (own(a) !== own(b)) return own(a) < own(b);
  return isCheck(b) && needs(b.name).includes(a.name);
}

describe('any rollout', () => {
  it('ends, with every step, and succeeds only if nothing that blocks has failed', () =>
    forAnyRollout(states => {
      const root = states.at(-1)!;
      expect(walk(root).filter(({ step }) => !isFinished(step.state))).toEqual(
        [],
      );
      expect(root.state).toBe(
        leavesOf(root).some(stops) ? 'Failed' : 'Succeeded',
      );
    }));

  it('has run every step that it had planned, if it succeeds', () =>
    forAnyRollout((states, given) => {
      const planned = leavesOf(planOf(given).root);
      const dropped = leavesAtEnd(states).filter(
        (step, index) =>
          planned[index].state === 'Pending' && step.startedAt === undefined,
      );
      expect(states.at(-1)!.state === 'Succeeded' ? dropped : []).toEqual([]);
    }));

  it('starts nothing after a failure', () =>
    forAnyRollout(states => {
      const leaves = leavesAtEnd(states);
      const failedAt = Math.min(
        ...leaves.filter(stops).map(step => step.finishedAt!),
      );
      expect(
        leaves.filter(({ startedAt = -1 }) => startedAt >= failedAt),
      ).toEqual([]);
    }));

  it('starts each step when the last of those before it has ended, and no sooner', () =>
    forAnyRollout((states, { checks }) => {
      const ran = leavesAtEnd(states).filter(
        step => step.startedAt !== undefined,
      );
      const due = (step: LeafStep) =>
        Math.max(
          0,
          ...ran
            .filter(other => mustPrecede(other, step, checks))
            .map(({ finishedAt }) => finishedAt!),
        );
      expect(
        ran.map(step => [labelOf(step), step.phase, step.startedAt]),
      ).toEqual(ran.map(step => [labelOf(step), step.phase, due(step)]));
    }));

  it('never cuts a task short by itself', () =>
    forAnyRollout(states => {
      expect(
        leavesAtEnd(states).filter(
          ({ kind, state }) => kind === 'task' && state === 'Aborted',
        ),
      ).toEqual([]);
    }));

  it('is not changed by a turn in which nothing is reported', () =>
    forAnyRollout(states => {
      for (const root of states.slice(0, -1))
        expect(advanced(root, 1000)).toBe(root);
    }));

  it('can be superseded at any moment, which changes no step that has ended', () =>
    forAnyRollout(states => {
      for (const root of states) {
        const closed = close(root, 'Superseded', 'why', 1000);
        const after = walk(closed).map(({ step }) => step);
        const wrong = walk(root).filter(({ step }, index) =>
          isFinished(step.state)
            ? after[index] !== step
            : !isFinished(after[index].state),
        );
        expect(wrong).toEqual([]);
      }
    }));
});
