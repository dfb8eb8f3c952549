import type { CheckDefinition } from '../definition';
import { error } from '../lint/finding';
import type { CheckReading } from './reading';

/** The shortest chain of needs that leads from a check back to itself. */
function findCycle(
  start: string,
  checks: ReadonlyMap<string, CheckDefinition>,
): string[] | undefined {
  const chains = new Map([[start, [start]]]);
  for (const [name, chain] of chains)
    for (const need of checks.get(name)?.needs ?? []) {
      if (need === start) return [...chain, start];
      if (!chains.has(need)) chains.set(need, [...chain, need]);
    }
  return undefined;
}

export function checkNoCycle(
  { definition, document }: CheckReading,
  checks: ReadonlyMap<string, CheckDefinition>,
): void {
  const cycle = findCycle(definition.name, checks);
  if (!cycle) return;
  document.report(
    error(
      ['spec', 'needs', definition.needs?.indexOf(cycle[1]) ?? 0],
      `${definition.name} could never start: ${cycle.join(' needs ')}`,
      'Remove one of these needs.',
    ),
  );
}
