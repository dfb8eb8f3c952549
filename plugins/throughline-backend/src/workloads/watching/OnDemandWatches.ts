import type { Clusters } from '../../kubernetes/Clusters';
import type { Watch } from '../../kubernetes/Watch';
import { Outage } from '../../model/errors/Outage';
import {
  pathOf,
  type KnownKind,
  type LiveObject,
  type Pod,
} from '../../model/objects';
import type { Place } from '../../model/places';
import type { StageKey } from '../../model/stages';
import type { LiveWorkload } from '../kinds/types';
import type { WorkloadKinds } from '../kinds/WorkloadKinds';
import { gatherWorkloads } from './liveWorkloads';

export interface Waiter extends Place {
  /** Whether a change to this workload or pod is worth a turn. */
  concerns(object: LiveObject): boolean;
  wake(): void;
}

interface Followed {
  place: Place;
  byStage: Map<string, Map<string, Waiter>>;
  watches: Map<KnownKind, Watch>;
}

const keyOf = ({ cluster, namespace }: Place) => `${cluster}/${namespace}`;

/**
 * Watches a namespace's workloads and pods only while a rollout waits there:
 * all pods of a cluster would cost far more memory than all of its workloads.
 */
export class OnDemandWatches {
  readonly #places = new Map<string, Followed>();

  constructor(
    private readonly clusters: Clusters,
    readonly kinds: WorkloadKinds,
    private readonly labelSelector?: string,
  ) {}

  follow({ app, stage }: StageKey, workload: string, waiter: Waiter): void {
    const followed = this.#places.get(keyOf(waiter)) ?? {
      place: waiter,
      byStage: new Map(),
      watches: new Map(),
    };
    const own = followed.byStage.get(`${app}:${stage}`) ?? new Map();
    followed.byStage.set(`${app}:${stage}`, own.set(workload, waiter));
    this.#places.set(keyOf(waiter), followed);
  }

  unfollow({ app, stage }: StageKey): void {
    for (const [key, { place, byStage, watches }] of this.#places) {
      if (!byStage.delete(`${app}:${stage}`) || byStage.size > 0) continue;
      this.#places.delete(key);
      for (const watch of watches.values())
        this.clusters.open(place.cluster).unwatch(watch);
    }
  }

  /** Of a followed namespace. */
  workloadsIn(place: Place): Promise<LiveWorkload[]> {
    return gatherWorkloads(
      this.kinds.all,
      ({ name }) => this.objectsIn(place, name),
      error => Outage.of(error),
    );
  }

  /** Of a followed namespace. None if they cannot be watched: they only explain a wait. */
  podsIn(place: Place): Promise<Pod[]> {
    return this.objectsIn(place, 'Pod').catch(() => []);
  }

  /** Of a followed namespace. Throws while the kind cannot be watched. */
  async objectsIn(place: Place, kind: KnownKind): Promise<LiveObject[]> {
    const followed = this.#places.get(keyOf(place));
    if (!followed) return [];
    const { cluster, namespace } = place;
    const watch =
      followed.watches.get(kind) ??
      this.clusters.open(cluster).watchOthers(
        pathOf(kind, namespace),
        {
          changed: (object, _before, _after, listed) =>
            this.changed(cluster, object, listed),
          reset: () => wakeAll(followed),
        },
        this.labelSelector,
      );
    followed.watches.set(kind, watch);
    await watch.current();
    return watch.cache.all();
  }

  changed(cluster: string, object: LiveObject, listed = false): void {
    const followed = this.#places.get(
      keyOf({ cluster, namespace: object.metadata.namespace }),
    );
    if (followed)
      wakeAll(followed, waiter => listed || waiter.concerns(object));
  }

  reset(cluster: string): void {
    for (const followed of this.#places.values())
      if (followed.place.cluster === cluster) wakeAll(followed);
  }
}

function wakeAll(
  { byStage }: Followed,
  only: (waiter: Waiter) => boolean = () => true,
): void {
  for (const waiters of byStage.values())
    [...waiters.values()].find(only)?.wake();
}
