import { LABEL_APP } from '@throughline/backstage-plugin-common';
import type { LiveObject, Pod } from '../../model/objects';
import type { LiveWorkload } from '../kinds/types';

/** In a shared namespace, a release may name the image or the object of another app. */
export function exceptOtherApps(
  all: LiveWorkload[],
  app: string,
): LiveWorkload[] {
  return all.filter(
    ({ object }) => (object.metadata.labels?.[LABEL_APP] ?? app) === app,
  );
}

/** By its owner, since selectors may overlap. A ReplicaSet is named as its workload, followed by a hash. */
export function isPodOf(pod: Pod, { metadata }: LiveObject): boolean {
  return (pod.metadata.ownerReferences ?? []).some(
    ({ kind, name, uid }) =>
      uid === metadata.uid ||
      (kind === 'ReplicaSet' &&
        name.slice(0, name.lastIndexOf('-')) === metadata.name),
  );
}
