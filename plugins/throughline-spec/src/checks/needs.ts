import type { CheckDefinition } from '../definition';
import { error } from '../lint/finding';
import type { CheckReading } from './reading';

type Checks = ReadonlyMap<string, CheckDefinition>;

/** Each report spells a whole cycle out. */
const CYCLES_REPORTED = 10;

/** The names of the checks whose needs lead back to themselves. */
export function checksInCycles(
  checks: ReadonlyMap<string, CheckDefinition>,
): Set<string> {
  // Tarjan's search for strongly connected components.
  const inCycles = new Set<string>();
  const depths = new Map<string, number>();
  const open: string[] = [];
  /** The lowest depth among the open checks that it leads to. */
  const visit = (name: string): number => {
    const known = depths.get(name);
    if (known !== undefined) return known;
    const depth = open.push(name) - 1;
    depths.set(name, depth);
    let lowest = Infinity;
    for (const need of checks.get(name)?.needs ?? [])
      lowest = Math.min(lowest, visit(need));
    if (lowest < depth) return lowest;
    for (const member of open.splice(depth)) {
      depths.set(member, Infinity);
      if (lowest === depth) inCycles.add(member);
    }
    return Infinity;
  };
  for (const name of checks.keys()) visit(name);
  return inCycles;
}

export function checkNoCycles(readings: CheckReading[], checks: Checks): void {
  const inCycles = checksInCycles(checks);
  for (const { definition, document } of readings
    .filter(reading => inCycles.has(reading.definition.name))
    .slice(0, CYCLES_REPORTED)) {
    const cycle = shortestCycle(definition.name, checks);
    document.report(
      error(
        ['spec', 'needs', definition.needs?.indexOf(cycle[1]) ?? 0],
        `${definition.name} could never start: ${cycle.join(' needs ')}`,
        'Remove one of these needs.',
      ),
    );
  }
}

/** The chain of needs that leads from a check in a cycle back to itself. */
function shortestCycle(start: string, checks: Checks): string[] {
  const neededBy = new Map<string, string>();
  // A set's iterator also visits what is added on the way.
  const reached = new Set([start]);
  for (const name of reached)
    for (const need of checks.get(name)?.needs ?? []) {
      if (!neededBy.has(need)) neededBy.set(need, name);
      reached.add(need);
    }
  const backwards = [start];
  do backwards.push(neededBy.get(backwards[backwards.length - 1]) ?? start);
  while (backwards.at(-1) !== start);
  return backwards.reverse();
}
