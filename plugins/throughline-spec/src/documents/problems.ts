import type { Problem } from '@throughline/backstage-plugin-common';
import { SOURCE_LIMITS } from '../limits';
import { compareText } from '../values/names';

export function hasError(problems: Problem[]): boolean {
  return problems.some(problem => problem.severity === 'error');
}

/** Each problem once, in order of file and line, and no more than can be read. */
export function arrangeProblems(problems: Problem[]): Problem[] {
  // An alias repeats its anchor's problems, at the anchor's place.
  const unique = [
    ...new Map(
      problems.map(problem => [JSON.stringify(problem), problem]),
    ).values(),
  ];
  const errors = unique.filter(problem => problem.severity === 'error');
  const listed = [
    ...errors,
    ...unique.filter(problem => problem.severity !== 'error'),
  ]
    .slice(0, SOURCE_LIMITS.problems)
    .sort(
      (a, b) =>
        compareText(a.file ?? '', b.file ?? '') ||
        (a.line ?? 0) - (b.line ?? 0) ||
        (a.column ?? 0) - (b.column ?? 0),
    );
  if (listed.length === unique.length) return listed;
  const severity = errors.length > listed.length ? 'error' : 'warning';
  const message = `${unique.length - listed.length} more problems are not listed`;
  return [
    ...listed,
    { severity, message, fix: 'Fix the ones above, and lint again.' },
  ];
}
