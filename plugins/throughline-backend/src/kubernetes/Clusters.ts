import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Opener } from '../model/sealed';
import { ApiClient } from './ApiClient';
import { Cluster, type ClusterListener, type WatchHealth } from './Cluster';
import type { ClusterDirectory } from './ClusterDirectory';
import { Namespace, type CreationGuard } from './Namespace';
import { NamespaceObjects } from './NamespaceObjects';
import { PodFactsReader } from './PodFactsReader';
import type { PlaceListener } from './WatchReports';

/** The open connections, one for each cluster. */
export class Clusters {
  readonly #open = new Map<string, Cluster>();
  readonly #namespaceObjects = new Map<string, NamespaceObjects>();
  readonly #podFacts = new Map<string, PodFactsReader>();

  #listener?: ClusterListener;
  readonly #placeListeners: PlaceListener[] = [];

  constructor(
    private readonly directory: ClusterDirectory,
    private readonly logger: LoggerService,
    private readonly watchTimeoutMs: number,
    private readonly opener?: Opener,
  ) {}

  /** Who hears of changes to Throughline's own objects. */
  listen(listener: ClusterListener): void {
    this.#listener = listener;
  }

  onPlaceChange(listener: PlaceListener): void {
    this.#placeListeners.push(listener);
  }

  /** False for a cluster that stored rollouts name, but that the operator has removed. */
  has(name: string): boolean {
    return this.directory.mayKnow(name);
  }

  /** Makes no request, but throws if the cluster's settings cannot work. */
  open(name: string): Cluster {
    const cluster =
      this.#open.get(name) ??
      new Cluster(
        name,
        new ApiClient(this.directory.accessTo(name)),
        {
          stageChanged: (...change) => this.#listener?.stageChanged(...change),
          clusterChanged: changed => this.#listener?.clusterChanged(changed),
        },
        (...place) =>
          this.#placeListeners.forEach(listener => listener(...place)),
        this.logger,
        this.watchTimeoutMs,
      );
    this.#open.set(name, cluster);
    return cluster;
  }

  /** Never throws. */
  ifOpen(name: string): Cluster | undefined {
    return this.#open.get(name);
  }

  /** Without a guard, nothing can be created in it. */
  namespace(
    place: { cluster: string; namespace: string },
    guard?: CreationGuard,
  ): Namespace {
    return new Namespace(
      () => this.open(place.cluster),
      place.namespace,
      guard,
      this.opener,
    );
  }

  namespaceObjects(cluster: string): NamespaceObjects {
    const objects =
      this.#namespaceObjects.get(cluster) ??
      new NamespaceObjects(
        this.open(cluster).client,
        this.watchTimeoutMs,
        name =>
          this.#placeListeners.forEach(listener => listener(cluster, name)),
      );
    this.#namespaceObjects.set(cluster, objects);
    return objects;
  }

  podFacts(cluster: string): PodFactsReader {
    const reader =
      this.#podFacts.get(cluster) ??
      new PodFactsReader(
        this.open(cluster).client,
        this.namespaceObjects(cluster),
      );
    this.#podFacts.set(cluster, reader);
    return reader;
  }

  /** One entry for each watch. */
  watchHealth(): WatchHealth[] {
    return [
      ...[...this.#open.values()].flatMap(cluster => cluster.watchHealth()),
      ...[...this.#namespaceObjects].flatMap(([cluster, objects]) =>
        objects
          .watchHealth()
          .map(health => ({ ...health, cluster, resource: 'namespaces' })),
      ),
    ];
  }

  async close(): Promise<void> {
    for (const objects of this.#namespaceObjects.values()) objects.stop();
    await Promise.all([...this.#open.values()].map(cluster => cluster.close()));
  }
}
