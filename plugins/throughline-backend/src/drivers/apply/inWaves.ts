import type { Manifest } from '@throughline/backstage-plugin-spec';

/** Objects of one group need nothing of each other. A Secret may be a ServiceAccount's token, and so follows those. */
const GROUPS = new Map([
  ['ServiceAccount', 'plain'],
  ['ConfigMap', 'plain'],
  ['Service', 'plain'],
  ['Secret', 'secrets'],
]);
const MOST_AT_ONCE = 8;

/** Keeps the order, and joins the neighbours that can be written side by side. */
export function inWaves<T extends { object: Manifest }>(all: T[]): T[][] {
  const groupOf = ({ object: { apiVersion, kind } }: T) =>
    apiVersion === 'v1' ? GROUPS.get(kind) : undefined;
  const waves: T[][] = [];
  for (const each of all) {
    const last = waves.at(-1);
    const group = groupOf(each);
    if (
      group &&
      last &&
      last.length < MOST_AT_ONCE &&
      groupOf(last[0]) === group
    )
      last.push(each);
    else waves.push([each]);
  }
  return waves;
}
