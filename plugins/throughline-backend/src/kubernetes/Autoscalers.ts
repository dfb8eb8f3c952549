import { LABEL_WORKLOAD } from '@throughline/backstage-plugin-common';
import {
  targetOf,
  type Autoscaler,
  type AutoscalerKind,
  type AutoscalerObject,
} from '../model/autoscalers';
import { hasCode } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import { pathOf } from '../model/objects';
import type { ApiClient } from './ApiClient';
import { ObjectCache } from './ObjectCache';
import { Watch, type WatchOptions } from './Watch';

/** What cannot be watched is tried again only when it is asked for, and no sooner than this. */
const GIVEN_UP_MS = 60_000;

export interface AutoscalersListener {
  /** A workload has gained or lost an autoscaler. `target` is as `targetKeyOf` names it. */
  retargeted(namespace: string, target: string): void;
  /** A watch was broken, and may have missed that. */
  reset(): void;
}

/** One cluster's autoscalers that Throughline did not render. */
export class Autoscalers {
  readonly #watches = new Map<string, Watch>();
  readonly #givenUpUntil = new Map<string, number>();
  #perNamespace = false;
  #stopped = false;

  constructor(
    private readonly client: ApiClient,
    private readonly timing: (path: string) => WatchOptions,
    private readonly listener: AutoscalersListener,
  ) {}

  /** From the watches, which the first call starts. Throws while they are broken. Those that may not be read are left out. */
  async of(namespace: string, target: string): Promise<Autoscaler[]> {
    const found: Autoscaler[] = [];
    // KEDA deletes its HorizontalPodAutoscaler while it is paused, and still holds the count.
    for (const kind of ['HorizontalPodAutoscaler', 'ScaledObject'] as const) {
      const cache = await this.#cacheOf(kind, namespace);
      for (const object of cache?.ofGroup(`${namespace}/${target}`) ?? [])
        found.push({ kind, object });
    }
    return found;
  }

  stop(): void {
    this.#stopped = true;
    for (const watch of this.#watches.values()) watch.stop();
  }

  async #cacheOf(
    kind: AutoscalerKind,
    namespace: string,
  ): Promise<ObjectCache | undefined> {
    if (this.#stopped) throw new Outage('the backend is stopping');
    const perNamespace = this.#perNamespace;
    const path = pathOf(kind, perNamespace ? namespace : undefined);
    if (Date.now() < (this.#givenUpUntil.get(path) ?? 0)) return undefined;
    const watch = this.#watches.get(path) ?? this.#start(path);
    try {
      await watch.current();
      return watch.cache;
    } catch (error) {
      // Most clusters have no KEDA.
      const isOptional = kind === 'ScaledObject';
      const isLasting = hasCode(error, 403) || hasCode(error, 404);
      if (this.#watches.get(path) === watch) {
        if (!isLasting) throw Outage.of(error);
        watch.stop();
        this.#watches.delete(path);
        if (isOptional || perNamespace)
          this.#givenUpUntil.set(path, Date.now() + GIVEN_UP_MS);
        else this.#perNamespace = true;
      }
      return this.#cacheOf(kind, namespace);
    }
  }

  #start(path: string): Watch {
    let hasListed = false;
    const watch = new Watch(
      this.client,
      path,
      {
        changed: ({ metadata }, before, after) => {
          const targets = [before, after].map(
            object => object && targetOf(object),
          );
          if (targets[0] === targets[1]) return;
          for (const target of targets)
            if (target) this.listener.retargeted(metadata.namespace, target);
        },
        reset: error => {
          if (hasListed && !error) this.listener.reset();
          hasListed = true;
        },
      },
      {
        ...this.timing(path),
        labelSelector: `!${LABEL_WORKLOAD}`,
        cache: new ObjectCache((object: AutoscalerObject) => [
          `${object.metadata.namespace}/${targetOf(object) ?? ''}`,
        ]),
      },
    );
    this.#watches.set(path, watch);
    return watch;
  }
}
