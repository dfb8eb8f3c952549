import type { Manifest } from '@throughline/backstage-plugin-spec';

/** Kinds with the same number name none of each other. The pods' controller names the first, and routes name the second. */
const WAVES: Record<string, number | undefined> = {
  ServiceAccount: 1,
  ConfigMap: 1,
  Service: 2,
  HorizontalPodAutoscaler: 2,
  PodDisruptionBudget: 2,
};
const MOST_AT_ONCE = 8;

/**
 * A workload's objects in groups that may be written side by side. Each waits for the groups before, so that nothing is
 * pointed at an object that turns out to be someone else's. Any other kind, a route too, goes alone and keeps its order.
 */
export function wavesOf<T extends { object: Manifest }>(intents: T[]): T[][] {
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
