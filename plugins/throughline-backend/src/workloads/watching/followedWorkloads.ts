import { hasCode } from '../../model/errors/KubernetesError';
import { Outage } from '../../model/errors/Outage';
import { WORKLOAD_KINDS } from '../../model/objects';
import type { Place } from '../../model/rollouts/types';
import type { LiveWorkload } from '../kinds/types';
import type { OnDemandWatches } from './OnDemandWatches';
import { toLiveWorkloads } from './liveWorkloads';

/** All workloads of a namespace that is being followed. */
export async function followedWorkloads(
  onDemand: OnDemandWatches,
  place: Place,
): Promise<LiveWorkload[]> {
  const lists = WORKLOAD_KINDS.map(async kind => {
    try {
      const objects = await onDemand.objectsIn(place, kind);
      return objects.map(object => ({ kind, object }));
    } catch (error) {
      if (hasCode(error, 404) || (hasCode(error, 403) && kind !== 'Deployment'))
        return [];
      throw Outage.of(error);
    }
  });
  return toLiveWorkloads((await Promise.all(lists)).flat());
}
