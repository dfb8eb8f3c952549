import type { Problem } from '@throughline/backstage-plugin-common';
import { SOURCE_LIMITS } from '../limits';
import { CHECK_LISTS, type CheckLists, type KnownChecks } from './lists';
import { summarizeQueries } from './summarizeQueries';

const LIMITS = [
  ['listedNeeds', 'needs', 'Let each check need only those right before it.'],
  [
    'listedObjectives',
    'objectives',
    'List fewer evaluations for each workload.',
  ],
  [
    'listedQueryLength',
    'characters of queries',
    'Shorten the queries, or list fewer evaluations for each workload.',
  ],
] as const;

/**
 * A rollout holds a check once for each list that names it, so a small source could make one of hundreds of megabytes. An
 * evaluation that no list names counts once: Keptn's can all repeat one metric's query.
 */
export function checkRolloutSize(
  contexts: CheckLists[],
  known: KnownChecks,
  problems: Problem[],
): void {
  const listed = <T>(kind: 'task' | 'evaluation', checks: Map<string, T>) =>
    CHECK_LISTS.filter(list => list[1] === kind)
      .flatMap(([key]) => contexts.flatMap(context => context[key] ?? []))
      .flatMap(name => checks.get(name) ?? []);
  const evaluations = listed('evaluation', known.evaluation);
  const named = new Set(evaluations);
  const held = evaluations.concat(
    [...known.evaluation.values()].filter(
      evaluation => evaluation.origin !== 'shared' && !named.has(evaluation),
    ),
  );
  const totals = {
    listedNeeds: sum(
      [...listed('task', known.task), ...evaluations].map(
        ({ needs = [] }) => needs.length,
      ),
    ),
    listedObjectives: sum(held.map(({ objectives }) => objectives.length)),
    listedQueryLength: sum(held.map(each => summarizeQueries(each).length)),
  };
  for (const [key, what, fix] of LIMITS)
    if (totals[key] > SOURCE_LIMITS[key])
      problems.push({
        severity: 'error',
        message: `the checks have ${totals[key]} ${what}, counting each check once for each list that names it, and the limit is ${SOURCE_LIMITS[key]}`,
        fix,
      });
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
