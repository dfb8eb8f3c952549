import { LABEL_APP } from '@throughline/backstage-plugin-common';
import { Outage } from '../model/errors/Outage';
import { groupsOverlapping } from '../model/hosts/overlap';
import { groupsOfRoute } from '../model/hosts/usesOf';
import { pathOf, type LiveObject } from '../model/objects';
import type { ApiClient } from './ApiClient';
import { HOSTLESS, type HttpRoutes } from './HttpRoutes';
import type { KeptReads } from './KeptReads';
import { listAll } from './listAll';
import { ObjectCache } from './ObjectCache';
import type { Watch, WatchListener } from './Watch';
import { withListenerHosts } from './withListenerHosts';

interface WatchedCluster {
  client: ApiClient;
  httpRoutes: HttpRoutes;
  keptReads: KeptReads;
  watchOf(kind: 'Ingress', namespace: string): Promise<Watch>;
  cachesOf(kind: 'Ingress'): ObjectCache[];
  isPerNamespace(kind: 'Ingress'): boolean;
  watchOthers(
    path: string,
    listener: WatchListener,
    labelSelector: string,
    cache: ObjectCache,
  ): Watch;
  unwatch(watch: Watch): void;
}

/** Finds who serves a host in one cluster. */
export class RouteFinder {
  #foreignIngresses?: Watch;

  constructor(private readonly cluster: WatchedCluster) {}

  /**
   * Anyone's Ingresses and HTTPRoutes that could get a request for one of the hosts. With rights per namespace, that is only
   * Throughline's Ingresses in the namespaces that it watches, and all in this one.
   */
  async overlapping(
    hosts: string[],
    namespace: string,
    usesGateway = false,
  ): Promise<LiveObject[]> {
    await this.cluster.watchOf('Ingress', namespace);
    const foreign = await this.#cacheOfForeignIngresses(namespace);
    const routes = await this.cluster.httpRoutes.visibleFrom(
      namespace,
      usesGateway,
    );
    const groups = [...new Set(hosts.flatMap(groupsOverlapping))];
    const hostless = await withListenerHosts(
      this.cluster.keptReads,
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

  /** Throughline's Ingresses in one of `groupsOfRoute`, in any namespace that is watched. */
  #ownIngressesIn(group: string): LiveObject[] {
    return this.cluster
      .cachesOf('Ingress')
      .flatMap(cache => cache.ofGroup(group));
  }

  async #cacheOfForeignIngresses(namespace: string): Promise<ObjectCache> {
    const labelSelector = `!${LABEL_APP}`;
    const cache = new ObjectCache(groupsOfRoute);
    if (this.cluster.isPerNamespace('Ingress')) {
      if (this.#foreignIngresses) this.cluster.unwatch(this.#foreignIngresses);
      const { items, resourceVersion } = await listAll<LiveObject>(
        this.cluster.client,
        pathOf('Ingress', namespace),
        { labelSelector },
      );
      cache.replace(items, resourceVersion);
      return cache;
    }
    this.#foreignIngresses ??= this.cluster.watchOthers(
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
}
