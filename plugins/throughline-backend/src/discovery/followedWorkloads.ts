import { WORKLOAD_KINDS } from '../kubernetes/kinds';
import { hasCode } from '../kubernetes/KubernetesError';
import { Outage } from '../Outage';
import type { Place } from '../rollouts/types';
import type { Followers } from './Followers';
import { toLiveWorkloads } from './liveWorkloads';
import type { LiveWorkload } from './types';

/** All workloads of a namespace that is being followed. */
export async function followedWorkloads(
  followers: Followers,
  place: Place,
): Promise<LiveWorkload[]> {
  const lists = WORKLOAD_KINDS.map(async kind => {
    try {
      const objects = await followers.objectsIn(place, kind);
      return objects.map(object => ({ kind, object }));
    } catch (error) {
      if (hasCode(error, 404) || (hasCode(error, 403) && kind !== 'Deployment'))
        return [];
      throw Outage.of(error);
    }
  });
  return toLiveWorkloads((await Promise.all(lists)).flat());
}
