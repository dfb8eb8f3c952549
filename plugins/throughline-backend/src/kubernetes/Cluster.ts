import type { LoggerService } from '@backstage/backend-plugin-api';
import { metrics } from '@opentelemetry/api';
import {
  LABEL_APP,
  LABEL_MANIFESTS,
  LABEL_STAGE,
} from '@throughline/backstage-plugin-common';
import { isDeepStrictEqual } from 'node:util';
import { concealSecret } from '../model/concealed';
import { hasCode } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import { groupsOverlapping } from '../model/hosts/overlap';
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
import { logError } from '../runtime/logError';
import { messageOf } from '../runtime/messageOf';
import { SCOPE } from '../runtime/version';
import type { ApiClient } from './ApiClient';
import { ApiDiscovery } from './ApiDiscovery';
import { Autoscalers } from './Autoscalers';
import { CapabilitiesReader } from './CapabilitiesReader';
import { DepartedPods } from './DepartedPods';
import { FoundPods } from './FoundPods';
import { HOSTLESS, HttpRoutes } from './HttpRoutes';
import { isMereProgress } from './isMereProgress';
import { KeptReads } from './KeptReads';
import { listAll } from './listAll';
import { ObjectCache, stageOf } from './ObjectCache';
import { Watch, type WatchListener, type WatchOptions } from './Watch';
import { withListenerHosts } from './withListenerHosts';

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

/** Hears of every change that any watch sees. With no object, anything in the namespace, or the cluster, may have changed. */
export type PlaceListener = (
  cluster: string,
  namespace?: string,
  object?: LiveObject,
) => void;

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
  readonly #stalls = metrics
    .getMeter(SCOPE.name, SCOPE.version)
    .createCounter('throughline.watch.stalls', {
      description: 'Watches that went silent, and were connected anew',
    });
  #autoscalers?: Autoscalers;
  readonly discovery: ApiDiscovery;
  readonly capabilities: CapabilitiesReader;
  readonly foundPods: FoundPods;
  readonly httpRoutes: HttpRoutes;
  readonly keptReads: KeptReads;
  #foreignIngresses?: Watch;
  #resetTimer?: NodeJS.Timeout;
  #closed = false;

  constructor(
    readonly name: string,
    readonly client: ApiClient,
    private readonly listener: ClusterListener,
    private readonly placeChanged: PlaceListener,
    private readonly logger: LoggerService,
    private readonly watchTimeoutMs: number,
  ) {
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
      const { changed } = this.#telling(path, { changed() {}, reset() {} });
      return new Watch(
        client,
        path,
        { changed, reset() {} },
        { ...this.#timing(path), cache },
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
      path => this.#timing(path),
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

  /**
   * Anyone's Ingresses and HTTPRoutes that could get a request for one of the hosts. With rights per namespace, that is only
   * Throughline's Ingresses in the namespaces that it watches, and all in this one.
   */
  async routesOverlapping(
    hosts: string[],
    namespace: string,
    usesGateway = false,
  ): Promise<LiveObject[]> {
    await this.watchOf('Ingress', namespace);
    const foreign = await this.#cacheOfForeignIngresses(namespace);
    const routes = await this.httpRoutes.visibleFrom(namespace, usesGateway);
    const groups = [...new Set(hosts.flatMap(groupsOverlapping))];
    const hostless = await withListenerHosts(
      this.keptReads,
      routes.ofGroup(HOSTLESS),
    );
    return [
      ...hostless.filter(route =>
        groupsOfRoute(route).some(group => groups.includes(group)),
      ),
      ...new Set(
        groups.flatMap(group => [
          ...this.#ownIngressesIn(group),
          ...foreign.ofGroup(group),
          ...routes.ofGroup(group),
        ]),
      ),
    ];
  }

  /** A watch of objects that are not Throughline's, by default grouped by namespace. It ends with the cluster, or by `unwatch`. */
  watchOthers(
    path: string,
    listener: WatchListener,
    labelSelector?: string,
    cache = new ObjectCache(({ metadata }) => [
      metadata.namespace ?? metadata.name,
    ]),
  ): Watch {
    if (this.#closed) throw new Outage('the backend is stopping');
    const watch = new Watch(
      this.client,
      path,
      this.#telling(path, {
        changed: listener.changed,
        reset: error => {
          if (error && !hasCode(error, 404)) this.#warn(path, error);
          listener.reset(error);
        },
      }),
      {
        ...this.#timing(path),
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
    if (this.#watches.get(path) === watch) this.#watches.delete(path);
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

  /** Throughline's Ingresses in one of `groupsOfRoute`, in any namespace that is watched. */
  #ownIngressesIn(group: string): LiveObject[] {
    const everywhere = this.#watches.get(pathOf('Ingress'));
    return (everywhere ? [everywhere] : [...this.#watches.values()]).flatMap(
      ({ cache }) => cache.ofGroup(group),
    );
  }

  async #cacheOfForeignIngresses(namespace: string): Promise<ObjectCache> {
    const labelSelector = `!${LABEL_APP}`;
    const cache = new ObjectCache(groupsOfRoute);
    if (this.#onlyPerNamespace.has('Ingress')) {
      if (this.#foreignIngresses) this.unwatch(this.#foreignIngresses);
      const { items, resourceVersion } = await listAll<LiveObject>(
        this.client,
        pathOf('Ingress', namespace),
        { labelSelector },
      );
      cache.replace(items, resourceVersion);
      return cache;
    }
    this.#foreignIngresses ??= this.watchOthers(
      pathOf('Ingress'),
      { changed() {}, reset() {} },
      labelSelector,
      cache,
    );
    await this.#foreignIngresses.current().catch(error => {
      throw Outage.of(error);
    });
    return this.#foreignIngresses.cache;
  }

  #telling(path: string, listener: WatchListener): WatchListener {
    // Every app of the cluster shares the watch, which a fault over one object must not break.
    const guarded = (what: string, tell: () => void) => {
      try {
        tell();
      } catch (error) {
        logError(
          this.logger,
          `${what} in cluster ${this.name} was not acted on`,
          error,
        );
      }
    };
    return {
      changed: (object, before, after) => {
        const { namespace, name } = object.metadata;
        guarded(`A change of ${namespace}/${name}`, () => {
          listener.changed(object, before, after);
          this.placeChanged(this.name, namespace, object);
        });
      },
      reset: error =>
        guarded("A watch's new start", () => {
          listener.reset(error);
          this.placeChanged(
            this.name,
            /\/namespaces\/([^/]+)\//.exec(path)?.[1],
          );
        }),
    };
  }

  #timing(path: string): WatchOptions {
    return {
      timeoutMs: this.watchTimeoutMs,
      stalled: () => {
        this.#stalls.add(1, { cluster: this.name, resource: resourceOf(path) });
        this.logger.warn(
          `The watch of ${path} in cluster ${this.name} went silent, and is connected anew.`,
        );
      },
    };
  }

  #warn(path: string, error: unknown): void {
    this.logger.warn(
      `Cannot watch ${path} in cluster ${this.name}: ${messageOf(error)}`,
    );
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
        if (error) this.#warn(path, error);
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
      kind === 'Secret' ? concealSecret : undefined,
    );
    const watch = new Watch(this.client, path, this.#telling(path, listener), {
      ...this.#timing(path),
      labelSelector: LABEL_APP,
      cache,
    });
    this.#watches.set(path, watch);
    return watch;
  }
}

function resourceOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A list's items lack the kind and version that an event's have. */
export function withoutStatus(
  object: LiveObject | undefined,
): object | undefined {
  return (
    object && {
      ...object,
      apiVersion: null,
      kind: null,
      status: null,
      metadata: { ...object.metadata, resourceVersion: null },
    }
  );
}
