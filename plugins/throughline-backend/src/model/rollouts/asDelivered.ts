import { splitImage } from '@throughline/backstage-plugin-spec';
import type { Snapshot } from '../releases/types';
import { isDelivery, leavesOf } from './tree';
import type { Rollout } from './types';

/** Any release of the app, with its images under the names that this rollout found the stage to give them. */
export function asDelivered<S extends Pick<Snapshot, 'workloads'>>(
  snapshot: S,
  rollout: Pick<Rollout, 'root'> | undefined,
): S {
  const renamed = (rollout ? leavesOf(rollout.root) : [])
    .filter(isDelivery)
    .find(step => step.renamedImages)?.renamedImages;
  if (!renamed) return snapshot;
  const workloads = snapshot.workloads.map(workload => {
    const { name, image } = workload;
    if (!Object.hasOwn(renamed, name)) return workload;
    const version = image.slice(splitImage(image).repository.length);
    return {
      ...workload,
      image: splitImage(renamed[name]).repository + version,
    };
  });
  return { ...snapshot, workloads };
}
