import type { LoopHealth } from '@throughline/backstage-plugin-common';
import type { Pulse } from '../engine/loop/Progress';
import type { WatchHealth } from '../kubernetes/Cluster';

/** Anyone may read it, so it names no app and no cluster. */
export function loopHealth(
  enabled: boolean,
  { stalls, failingStages }: Pulse,
  watches: WatchHealth[],
): LoopHealth {
  const cutOff = watches.filter(watch => watch.cutOff).length;
  const troubles = [
    ...(cutOff > 0
      ? [
          `Watches of Kubernetes that are broken: ${cutOff}. The log names their clusters.`,
        ]
      : []),
    ...(failingStages > 0
      ? [`Stages whose turns keep failing: ${failingStages}. The log says why.`]
      : []),
  ];
  const otherwise = troubles.length > 0 ? 'degraded' : 'ok';
  return {
    status: stalls.length > 0 ? 'stalled' : otherwise,
    loop: enabled,
    problems: [...stalls, ...troubles],
  };
}
