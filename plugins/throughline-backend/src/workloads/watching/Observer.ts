import { LABEL_STAGE } from '@throughline/backstage-plugin-common';
import { isDeepStrictEqual } from 'node:util';
import type { WatchScope } from '../../config/watchScopes';
import type { Clusters } from '../../kubernetes/Clusters';
import type { Watch } from '../../kubernetes/Watch';
import { withoutStatus } from '../../kubernetes/withoutStatus';
import { hasCode } from '../../model/errors/KubernetesError';
import { Outage } from '../../model/errors/Outage';
import {
  pathOf,
  type KnownKind,
  type LiveObject,
  type Pod,
} from '../../model/objects';
import type { Subject } from '../../model/rollouts/steps';
import type { Place } from '../../model/places';
import type { StageKey } from '../../model/stages';
import type { LiveWorkload } from '../kinds/types';
import type { WorkloadKinds } from '../kinds/WorkloadKinds';
import { toLiveWorkloads } from './liveWorkloads';
import { OnDemandWatches, type Waiter } from './OnDemandWatches';

// What has a stage's label is that stage's own.
const NOT_OURS = `!${LABEL_STAGE}`;
type Watches = Map<KnownKind, Watch>;

/** Sees the workloads that others deploy, through one watch for each kind and scope. */
export class Observer {
  /** For stages that hand their releases over. Their objects may have any labels, and be in any namespace. */
  readonly delivered: OnDemandWatches;
  readonly #scopes: Array<WatchScope & { watches: Watches }> = [];
  readonly #listeners: Array<(place: Place) => void> = [];
  readonly #onDemand: OnDemandWatches;
  readonly #started = Promise.withResolvers<void>();

  constructor(
    private readonly clusters: Clusters,
    readonly kinds: WorkloadKinds,
  ) {
    this.#onDemand = new OnDemandWatches(clusters, kinds, NOT_OURS);
    this.delivered = new OnDemandWatches(clusters, kinds);
  }

  /** Hears of each namespace where more than a status may have changed. */
  onEdit(listener: (place: Place) => void): void {
    this.#listeners.push(listener);
  }

  start(scopes: WatchScope[]): void {
    const kinds: KnownKind[] = [
      ...this.kinds.observed.map(({ name }) => name),
      'KeptnApp',
    ];
    for (const scope of scopes) {
      const watches = new Map(
        kinds.map(kind => [kind, this.#watch(scope, kind)]),
      );
      this.#scopes.push({ ...scope, watches });
    }
    this.#started.resolve();
  }

  async covers(place: Place): Promise<boolean> {
    return (await this.#watchesOf(place)) !== undefined;
  }

  /** Throws while a watch is broken, so that an outage never looks like a deletion. `unseen`: kinds that may not be watched. */
  async workloadsIn(
    place: Place,
  ): Promise<{ workloads: LiveWorkload[]; unseen: KnownKind[] }> {
    const all = this.kinds.observed;
    const lists = await Promise.all(
      all.map(({ name }) => this.#read(place, name)),
    );
    const objects = all.flatMap((rules, index) =>
      (lists[index] ?? []).map(object => ({ rules, object })),
    );
    return {
      workloads: toLiveWorkloads(objects),
      // Rights are checked before existence, so a refusal does not show that a cluster has a custom kind.
      unseen: all
        .filter(
          ({ availability }, index) =>
            !lists[index] && availability !== 'custom',
        )
        .map(({ name }) => name),
    };
  }

  async keptnAppsIn(place: Place): Promise<LiveObject[]> {
    return (await this.#read(place, 'KeptnApp')) ?? [];
  }

  async find(
    place: Place,
    { kind, name }: Subject,
  ): Promise<LiveWorkload | undefined> {
    const { workloads } = await this.workloadsIn(place);
    return workloads.find(
      live => live.kind === kind && live.object.metadata.name === name,
    );
  }

  /** See `OnDemandWatches`. */
  follow(stage: StageKey, workload: string, waiter: Waiter): void {
    this.#onDemand.follow(stage, workload, waiter);
  }

  unfollow(stage: StageKey): void {
    this.#onDemand.unfollow(stage);
    this.delivered.unfollow(stage);
  }

  podsIn(place: Place): Promise<Pod[]> {
    return this.#onDemand.podsIn(place);
  }

  async #watchesOf(place: Place): Promise<Watches | undefined> {
    await this.#started.promise;
    return this.#scopes.find(
      ({ cluster, namespace = place.namespace }) =>
        cluster === place.cluster && namespace === place.namespace,
    )?.watches;
  }

  /** Undefined if the kind may not be watched. */
  async #read(
    place: Place,
    kind: KnownKind,
  ): Promise<LiveObject[] | undefined> {
    const watch = (await this.#watchesOf(place))?.get(kind);
    if (!watch)
      throw new Outage(
        `no stage observes namespace ${place.namespace} any longer. Abort the rollout`,
      );
    try {
      await watch.current();
      return watch.cache.ofGroup(place.namespace);
    } catch (error) {
      if (hasCode(error, 404)) return [];
      if (
        hasCode(error, 403) &&
        this.kinds.find(kind)?.availability !== 'required' &&
        watch.cache.groups().length === 0
      )
        return undefined;
      throw Outage.of(error);
    }
  }

  #watch({ cluster, namespace }: WatchScope, kind: KnownKind): Watch {
    let listed: string[] = [];
    const tell = (name: string) => {
      for (const listener of this.#listeners)
        listener({ cluster, namespace: name });
    };
    const watch: Watch = this.clusters.open(cluster).watchOthers(
      pathOf(kind, namespace),
      {
        changed: (object, before, after, byList) => {
          this.#onDemand.changed(cluster, object, byList);
          if (!isDeepStrictEqual(withoutStatus(before), withoutStatus(after)))
            tell(object.metadata.namespace);
        },
        reset: error => {
          this.#onDemand.reset(cluster);
          // Those of before too: a namespace may have been emptied in the gap.
          const groups = watch.cache.groups();
          if (!error) new Set([...listed, ...groups]).forEach(tell);
          listed = groups;
        },
      },
      NOT_OURS,
    );
    return watch;
  }
}
