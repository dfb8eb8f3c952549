import type { Manifest } from '@throughline/backstage-plugin-spec';

const MOST_AT_ONCE = 8;

/** Kinds with the same number name none of each other. The pods' controller names the first, and routes name the second. */
const WAVES: Record<string, number | undefined> = {
  ServiceAccount: 1,
  ConfigMap: 1,
  Service: 2,
  HorizontalPodAutoscaler: 2,
  PodDisruptionBudget: 2,
};

/**
 * A workload's objects in groups that may be written side by side. Each waits for the groups before, so that nothing is
 * pointed at an object that turns out to be someone else's. Any other kind, a route too, goes alone and keeps its order.
 */
export function workloadWaves<T extends { object: Manifest }>(
  intents: T[],
): T[][] {
  const waves: T[][] = [];
  const open = new Map<number, T[]>();
  for (const intent of intents) {
    const number = WAVES[intent.object.kind];
    const wave = number === undefined ? undefined : open.get(number);
    if (wave && wave.length < MOST_AT_ONCE) wave.push(intent);
    else {
      const next = [intent];
      waves.push(next);
      if (number !== undefined) open.set(number, next);
    }
  }
  return waves;
}

/** Objects of one group need nothing of each other. A Secret may be a ServiceAccount's token, and so follows those. */
const GROUPS = new Map([
  ['ServiceAccount', 'plain'],
  ['ConfigMap', 'plain'],
  ['Service', 'plain'],
  ['Secret', 'secrets'],
]);

/** A Manifests' objects may be of any kind, so this keeps their order, and joins the neighbours that can be written side by side. */
export function manifestWaves<T extends { object: Manifest }>(all: T[]): T[][] {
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
