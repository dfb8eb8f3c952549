import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  LABEL_APP,
  LABEL_MANIFESTS,
  LABEL_STAGE,
} from '@throughline/backstage-plugin-common';
import { isDeepStrictEqual } from 'node:util';
import { hasCode } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import { groupsOfRoute } from '../model/hosts/usesOf';
import {
  FOLLOWED_KINDS,
  isKnownKind,
  pathOf,
  type Kind,
  type LiveObject,
  type Pod,
} from '../model/objects';
import type { StageKey } from '../model/stages';
import type { ApiClient } from './ApiClient';
import { ApiDiscovery } from './ApiDiscovery';
import { Autoscalers } from './Autoscalers';
import { CapabilitiesReader } from './CapabilitiesReader';
import { DepartedPods } from './DepartedPods';
import { FoundPods } from './FoundPods';
import { HttpRoutes } from './HttpRoutes';
import { isMereProgress } from './isMereProgress';
import { keptOf, keptOfPod } from './keptFields';
import { KeptReads } from './KeptReads';
import { ObjectCache, stageOf } from './ObjectCache';
import { RouteFinder } from './RouteFinder';
import { Watch, type WatchListener } from './Watch';
import { resourceOf, WatchReports, type PlaceListener } from './WatchReports';
import { withoutStatus } from './withoutStatus';

const RESETS_MERGED_MS = 500;
const IDLE_MS = 10 * 60_000;
/** The watches of these end when they are idle, as do those of the kinds that only discovery knows. */
const SELDOM_USED: Kind[] = [
  'CustomResourceDefinition',
  'NetworkPolicy',
  'PersistentVolumeClaim',
  'Role',
  'Secret',
];

export interface ClusterListener {
  /** `edited`: one of its deployed objects came, went, or changed in more than its status; or a Job came. */
  stageChanged(
    app: string,
    stage: string,
    edited: () => boolean,
    canWait?: boolean,
  ): void;
  clusterChanged(cluster: string): void;
}

export interface WatchHealth {
  cluster: string;
  /** Such as `deployments`. */
  resource: string;
  broken: boolean;
  /** Broken, and not for want of a right. */
  cutOff: boolean;
}

/** One cluster's client, and the watches that all of its stages share. */
export class Cluster {
  readonly #watches = new Map<string, Watch>();
  readonly #idleTimers = new Map<Watch, NodeJS.Timeout>();
  readonly #others = new Map<Watch, string>();
  readonly #departedPods = new DepartedPods();
  readonly #onlyPerNamespace = new Set<Kind>();
  #autoscalers?: Autoscalers;
  readonly discovery: ApiDiscovery;
  readonly capabilities: CapabilitiesReader;
  readonly foundPods: FoundPods;
  readonly httpRoutes: HttpRoutes;
  readonly keptReads: KeptReads;
  readonly #routes: RouteFinder = new RouteFinder(this);
  readonly #reports: WatchReports;
  /** Of `#watches`, by kind and then by path. */
  readonly #caches = new Map<Kind, Map<string, ObjectCache>>();
  #resetTimer?: NodeJS.Timeout;
  #closed = false;

  constructor(
    readonly name: string,
    readonly client: ApiClient,
    private readonly listener: ClusterListener,
    private readonly placeChanged: PlaceListener,
    logger: LoggerService,
    watchTimeoutMs: number,
  ) {
    this.#reports = new WatchReports(
      name,
      placeChanged,
      logger,
      watchTimeoutMs,
    );
    this.discovery = new ApiDiscovery(client);
    this.capabilities = new CapabilitiesReader(client);
    this.keptReads = new KeptReads(client);
    this.foundPods = new FoundPods(this, ({ app, stage }, pod) => {
      const canWait = pod && isMereProgress('Pod', pod);
      listener.stageChanged(app, stage, () => false, canWait);
      if (pod) placeChanged(name, pod.metadata.namespace, pod);
    });
    this.httpRoutes = new HttpRoutes(client, (path, cache) => {
      if (this.#closed) throw new Outage('the backend is stopping');
      const { changed } = this.#reports.telling(path, {
        changed() {},
        reset() {},
      });
      return new Watch(
        client,
        path,
        { changed, reset() {} },
        { ...this.#reports.timing(path), cache },
      );
    });
  }

  /** A current watch that covers the namespace. The first call for a kind starts it. */
  async watchOf(kind: Kind, namespace: string): Promise<Watch> {
    const resource = isKnownKind(kind)
      ? kind
      : await this.discovery.resourceOf(kind);
    if (this.#closed) throw new Outage('the backend is stopping');
    const perNamespace = this.#onlyPerNamespace.has(kind);
    const path = pathOf(resource, perNamespace ? namespace : undefined);
    const watch = this.#watch(kind, path);
    if (!isKnownKind(kind) || SELDOM_USED.includes(kind))
      this.#endWhenIdle(path, watch);
    try {
      await watch.current();
      return watch;
    } catch (error) {
      if (
        !perNamespace &&
        (hasCode(error, 403) || this.#onlyPerNamespace.has(kind))
      ) {
        // The credential's rights are per namespace, so its watches must be.
        this.#onlyPerNamespace.add(kind);
        this.#end(path, watch);
        return this.watchOf(kind, namespace);
      }
      if (!isKnownKind(kind) && hasCode(error, 404)) {
        // Its CRD has gone. A new watch starts as soon as discovery finds it again.
        this.discovery.forget(kind);
        this.#end(path, watch);
      }
      throw Outage.of(error);
    }
  }

  get autoscalers(): Autoscalers {
    if (this.#closed) throw new Outage('the backend is stopping');
    this.#autoscalers ??= new Autoscalers(
      this.client,
      path => this.#reports.timing(path),
      {
        retargeted: (namespace, target) => {
          const [name, kind = 'Deployment'] = target.split('/').reverse();
          const cache = this.cacheIfWatched(kind as Kind, namespace);
          const workload = cache?.get(namespace, name);
          if (!workload) return;
          const { labels = {} } = workload.metadata;
          const [app, stage] = [labels[LABEL_APP], labels[LABEL_STAGE]];
          this.listener.stageChanged(app, stage, () => true);
          this.placeChanged(this.name, namespace, workload);
        },
        reset: () => this.listener.clusterChanged(this.name),
      },
    );
    return this.#autoscalers;
  }

  /** Starts no watch. */
  cacheIfWatched(kind: Kind, namespace: string): ObjectCache | undefined {
    const resource = this.discovery.peek(kind);
    if (!resource) return undefined;
    return (
      this.#watches.get(pathOf(resource)) ??
      this.#watches.get(pathOf(resource, namespace))
    )?.cache;
  }

  /** The stage's pods, and any others of the namespace, as far as the watches have them just now. It starts no watch. */
  podsAtHand(namespace: string, { app, stage }: StageKey): Pod[] {
    const path = pathOf('Pod', namespace);
    const pods: Pod[] = [
      ...[...this.#others].flatMap(([watch, watched]) =>
        watched === path ? watch.cache.all() : [],
      ),
      ...(this.cacheIfWatched('Pod', namespace)?.ofStage(
        namespace,
        app,
        stage,
      ) ?? []),
    ];
    // Of two watches that have a pod, one may trail the other.
    const versionOf = (pod: Pod) => Number(pod.metadata.resourceVersion);
    pods.sort((a, b) => versionOf(a) - versionOf(b));
    pods.push(...this.#departedPods.in(namespace));
    return [...new Map(pods.map(pod => [pod.metadata.uid, pod])).values()];
  }

  /** See `RouteFinder`. */
  routesOverlapping(
    hosts: string[],
    namespace: string,
    usesGateway = false,
  ): Promise<LiveObject[]> {
    return this.#routes.overlapping(hosts, namespace, usesGateway);
  }

  /** The kinds of Throughline's objects that have had a watch. */
  watchedKinds(): Kind[] {
    return [...this.#caches.keys()];
  }

  /** One for the cluster, or one for each namespace that is watched. */
  cachesOf(kind: Kind): ObjectCache[] {
    return [...(this.#caches.get(kind)?.values() ?? [])];
  }

  isPerNamespace(kind: Kind): boolean {
    return this.#onlyPerNamespace.has(kind);
  }

  /** A watch of objects that are not Throughline's, by default grouped by namespace. It ends with the cluster, or by `unwatch`. */
  watchOthers(
    path: string,
    listener: WatchListener,
    labelSelector?: string,
    cache = new ObjectCache(
      ({ metadata }) => [metadata.namespace ?? metadata.name],
      resourceOf(path) === 'pods' ? keptOfPod : undefined,
    ),
  ): Watch {
    if (this.#closed) throw new Outage('the backend is stopping');
    const watch = new Watch(
      this.client,
      path,
      this.#reports.telling(path, {
        changed: listener.changed,
        reset: error => {
          if (error && !hasCode(error, 404)) this.#reports.warn(path, error);
          listener.reset(error);
        },
      }),
      {
        ...this.#reports.timing(path),
        labelSelector,
        cache,
      },
    );
    this.#others.set(watch, path);
    return watch;
  }

  unwatch(watch: Watch): void {
    watch.stop();
    this.#others.delete(watch);
  }

  watchHealth(): WatchHealth[] {
    const others = [...this.#others].map(
      ([watch, path]) => [path, watch] as const,
    );
    const routes = this.httpRoutes
      .watchHealth()
      .map(health => [pathOf('HTTPRoute'), health] as const);
    return [...this.#watches, ...others, ...routes].map(
      ([path, { broken, cutOff }]) => ({
        cluster: this.name,
        resource: resourceOf(path),
        broken,
        cutOff,
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#resetTimer);
    this.#autoscalers?.stop();
    for (const timer of this.#idleTimers.values()) clearTimeout(timer);
    for (const watch of [...this.#watches.values(), ...this.#others.keys()])
      watch.stop();
    this.httpRoutes.stop();
    await this.client.close();
  }

  #end(path: string, watch: Watch): void {
    if (this.#watches.get(path) === watch) {
      this.#watches.delete(path);
      for (const caches of this.#caches.values()) caches.delete(path);
    }
    clearTimeout(this.#idleTimers.get(watch));
    this.#idleTimers.delete(watch);
    watch.stop();
  }

  /** Idle is a watch that holds no object, and that nobody has asked for since this call. */
  #endWhenIdle(path: string, watch: Watch): void {
    clearTimeout(this.#idleTimers.get(watch));
    const timer = setTimeout(() => {
      if (watch.cache.all().length > 0) {
        this.#endWhenIdle(path, watch);
        return;
      }
      this.#end(path, watch);
      // A stage may be waiting for the first object of the kind. Its next turn starts a new watch.
      this.listener.clusterChanged(this.name);
    }, IDLE_MS);
    this.#idleTimers.set(watch, timer.unref());
  }

  #watch(kind: Kind, path: string): Watch {
    const known = this.#watches.get(path);
    if (known) return known;
    const listener: WatchListener = {
      changed: ({ metadata: { namespace, labels = {} } }, before, after) => {
        if (!after) this.foundPods.sweep(namespace);
        if (kind === 'Pod') this.#departedPods.changed(before, after);
        this.listener.stageChanged(
          labels[LABEL_APP],
          labels[LABEL_STAGE],
          () =>
            FOLLOWED_KINDS.includes(kind) && !labels[LABEL_MANIFESTS]
              ? kind === 'Job' && !before
              : !isDeepStrictEqual(withoutStatus(before), withoutStatus(after)),
          isMereProgress(kind, after),
        );
      },
      reset: error => {
        if (error) this.#reports.warn(path, error);
        // Watches break and heal together, and there may be several for each namespace: tell of them once.
        this.#resetTimer ??= setTimeout(() => {
          this.#resetTimer = undefined;
          this.listener.clusterChanged(this.name);
        }, RESETS_MERGED_MS);
      },
    };
    const cache = new ObjectCache(
      kind === 'Ingress'
        ? object => [stageOf(object), ...groupsOfRoute(object)]
        : undefined,
      keptOf(kind),
    );
    const watch = new Watch(
      this.client,
      path,
      this.#reports.telling(path, listener),
      {
        ...this.#reports.timing(path),
        labelSelector: LABEL_APP,
        cache,
      },
    );
    this.#watches.set(path, watch);
    this.#caches.set(
      kind,
      (this.#caches.get(kind) ?? new Map()).set(path, cache),
    );
    return watch;
  }
}
