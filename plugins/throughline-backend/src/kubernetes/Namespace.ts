import { LABEL_APP } from '@throughline/backstage-plugin-common';
import { valuesOfSecret } from '@throughline/backstage-plugin-manifests';
import type {
  ClusterFacts,
  Manifest,
} from '@throughline/backstage-plugin-spec';
import type { Autoscaler } from '../model/autoscalers';
import {
  hasCode,
  KubernetesError,
  unlessMissing,
} from '../model/errors/KubernetesError';
import {
  pathOf,
  type Kind,
  type LiveObject,
  type ObjectOf,
  type Resource,
} from '../model/objects';
import { holdsSealed, sealedIn, type Opener } from '../model/sealed';
import { messageOf } from '../runtime/messageOf';
import type { ApiRequest } from './ApiClient';
import type { ApiDiscovery } from './ApiDiscovery';
import type { Cluster } from './Cluster';
import { FIELD_MANAGER } from './fieldManager';
import { findTraefik } from './findTraefik';
import { readGrantedRules } from './grantedRules';
import { hideInErrors } from './hideInErrors';
import { isAllowed } from './isAllowed';
import { listAll } from './listAll';
import { readStatusShape, type StatusShape } from './readStatusShape';

/** How a log's text starts when it stands in for one that could not be had. */
export const LOG_NOT_READ = '[The output could not be read';

const LOG_LINES = 200;
const LOG_CHARACTERS = 16 * 1024;

/** Throws unless objects may be created in the namespace. `known`: what the server has just said of it. */
export type CreationGuard = (known?: 'missing') => Promise<void>;

/** Everything that a rollout does in a cluster. It cannot name another namespace. A cluster-wide kind has none. */
export class Namespace {
  constructor(
    /** Called on use, so that a cluster which is no longer configured fails the call, and not its caller's set-up. */
    private readonly cluster: () => Cluster,
    readonly name: string,
    private readonly guard?: CreationGuard,
    private readonly opener?: Opener,
  ) {}

  /** The object as it is sent, with what is sealed in it opened. It is for comparing: never store or show it. */
  open<T extends object>(object: T): T {
    return this.#open(object, appOf(object));
  }

  /** The kinds that its cluster serves. */
  get discovery(): ApiDiscovery {
    return this.cluster().discovery;
  }

  /** What the controller of a custom kind can report. */
  statusShapeOf(kind: Kind): Promise<StatusShape | undefined> {
    return readStatusShape(this.cluster().keptReads, kind);
  }

  /** What Traefik serves, of the classes and Gateways that these objects could use. */
  findTraefik(objects: Manifest[]): Promise<ClusterFacts['traefik']> {
    return findTraefik(this.cluster().keptReads, objects);
  }

  /** Some or all of Throughline's rights here, from one request. */
  grantedRules(): ReturnType<typeof readGrantedRules> {
    return readGrantedRules(this.cluster().client, this.name);
  }

  /** Those of the verbs that Throughline may not use on a kind here. */
  async lackedVerbs(
    { root, plural, namespaced }: Resource,
    verbs: string[],
  ): Promise<string[]> {
    const allowed = await Promise.all(
      verbs.map(verb =>
        isAllowed(this.cluster().client, {
          group: root.startsWith('apis/') ? root.split('/')[1] : '',
          resource: plural,
          verb,
          namespace: namespaced ? this.name : undefined,
        }),
      ),
    );
    return verbs.filter((_, index) => !allowed[index]);
  }

  /** From the watch, with no request. It holds only objects with Throughline's labels. */
  async cached<K extends Kind>(
    kind: K,
    name: string,
  ): Promise<ObjectOf<K> | undefined> {
    const { cache } = await this.cluster().watchOf(kind, this.name);
    return cache.get(this.#scopeOf(kind), name) as ObjectOf<K> | undefined;
  }

  /** The same, but it neither starts a watch nor keeps one going, and does not tell if that is broken. */
  cachedIfWatched(kind: Kind, name: string): LiveObject | undefined {
    return this.cluster()
      .cacheIfWatched(kind, this.name)
      ?.get(this.#scopeOf(kind), name);
  }

  async cachedOfStage<K extends Kind>(
    kind: K,
    { app, stage }: { app: string; stage: string },
  ): Promise<Array<ObjectOf<K>>> {
    const { cache } = await this.cluster().watchOf(kind, this.name);
    const found =
      kind === 'Pod'
        ? await this.cluster().foundPods.ofStage(this.name, { app, stage })
        : [];
    return [
      ...cache.ofStage(this.#scopeOf(kind), app, stage),
      ...found,
    ] as Array<ObjectOf<K>>;
  }

  /** Whether the kind's watch has been started. */
  isWatched(kind: Kind): boolean {
    return this.cluster().cacheIfWatched(kind, this.name) !== undefined;
  }

  /** Those that others have pointed at a workload, as `targetKeyOf` names it. From the watches. */
  autoscalersOf(target: string): Promise<Autoscaler[]> {
    return this.cluster().autoscalers.of(this.name, target);
  }

  async get<K extends Kind>(
    kind: K,
    name: string,
  ): Promise<ObjectOf<K> | undefined> {
    return unlessMissing(
      this.#call(kind, { path: await this.#pathOf(kind, name) }),
    );
  }

  /** From the watch if it has the object. Its absence there proves nothing, so the server is then asked. */
  async find<K extends Kind>(
    kind: K,
    name: string,
  ): Promise<ObjectOf<K> | undefined> {
    return (await this.cached(kind, name)) ?? this.get(kind, name);
  }

  /** From the server: for kinds that are read too seldom to be watched, and for when a watch trails. */
  async list<K extends Kind>(
    kind: K,
    selectors: { fieldSelector?: string; labelSelector?: string } = {},
  ): Promise<Array<ObjectOf<K>>> {
    const path = await this.#pathOf(kind);
    return (await listAll<ObjectOf<K>>(this.cluster().client, path, selectors))
      .items;
  }

  async create<K extends Kind>(kind: K, object: object): Promise<ObjectOf<K>> {
    return this.#creating(kind, {
      method: 'POST',
      path: await this.#pathOf(kind),
      query: { fieldManager: FIELD_MANAGER },
      body: object,
    });
  }

  /**
   * Applies server-side. Conflicts (409) unless the object is still as `seen`, or still absent.
   * Without `force`, it also conflicts if it would change a field that another manager has set.
   */
  async apply<K extends Kind>(
    kind: K,
    object: { metadata: { name: string } },
    seen: LiveObject | undefined,
    { force = true } = {},
  ): Promise<ObjectOf<K>> {
    const request = await this.#applying(kind, object, seen, force);
    // An object that is still as it was seen is still in the same namespace.
    return seen ? this.#call(kind, request) : this.#creating(kind, request);
  }

  /** Throws what `apply` would, and changes nothing. */
  async rehearseApply(
    kind: Kind,
    object: { metadata: { name: string } },
    seen: LiveObject,
  ): Promise<void> {
    await this.#rehearse(await this.#applying(kind, object, seen));
  }

  /** The object as `apply` would leave it, whatever its version, or throws what that would. It changes nothing. */
  async previewApply(
    kind: Kind,
    object: { metadata: { name: string } },
  ): Promise<LiveObject> {
    const request = await this.#applying(kind, object, undefined);
    return this.#rehearse({ ...request, body: object });
  }

  /** Throws what `create` would, and changes nothing. */
  async rehearseCreate(kind: Kind, object: object): Promise<void> {
    const path = await this.#pathOf(kind);
    await this.#rehearse({ method: 'POST', path, body: object });
  }

  /** The object as setting these JSON pointers to these values would leave it, or throws what that would. It changes nothing. */
  async rehearseReplace(
    kind: Kind,
    name: string,
    values: Record<string, unknown>,
  ): Promise<LiveObject> {
    return this.#rehearse({
      method: 'PATCH',
      path: await this.#pathOf(kind, name),
      contentType: 'application/json-patch+json',
      body: Object.entries(values).map(([path, value]) => ({
        op: 'add',
        path,
        value,
      })),
    });
  }

  async mergePatch<K extends Kind>(
    kind: K,
    name: string,
    patch: object,
  ): Promise<ObjectOf<K>> {
    return this.#call(kind, {
      method: 'PATCH',
      path: await this.#pathOf(kind, name),
      query: { fieldManager: FIELD_MANAGER },
      contentType: 'application/merge-patch+json',
      body: patch,
    });
  }

  /** False if the object was already gone. With `Foreground` it stays visible until its pods have stopped. */
  async delete(
    kind: Kind,
    name: string,
    options: {
      propagationPolicy: 'Foreground' | 'Background';
      preconditions?: { uid: string; resourceVersion?: string };
    },
  ): Promise<boolean> {
    const request = this.cluster().client.text({
      method: 'DELETE',
      path: await this.#pathOf(kind, name),
      body: options,
    });
    return (await unlessMissing(request)) !== undefined;
  }

  /** Never throws: a result must not wait for, or fail over, its log. */
  async logTail(
    pod: string,
    container: string,
    previous = false,
  ): Promise<string> {
    try {
      // No limitBytes: it would keep the first of those lines, and lose the last.
      const text = await this.cluster().client.tail(
        {
          path: `${pathOf('Pod', this.name, pod)}/log`,
          query: { container, previous, tailLines: LOG_LINES },
        },
        LOG_CHARACTERS,
      );
      // PostgreSQL's text cannot hold NUL.
      return text.replaceAll('\0', '\uFFFD');
    } catch (error) {
      return `${LOG_NOT_READ}: ${messageOf(error)}]`;
    }
  }

  /** A container's log, with a time at the start of each line. */
  timedLog(
    pod: string,
    query: {
      container: string;
      previous: boolean;
      tailLines: number;
      sinceTime?: string;
    },
    signal: AbortSignal,
  ): Promise<AsyncIterable<Uint8Array>> {
    return this.cluster().client.chunks(
      {
        path: `${pathOf('Pod', this.name, pod)}/log`,
        query: { ...query, timestamps: true },
      },
      signal,
    );
  }

  async #pathOf(kind: Kind, name?: string): Promise<string> {
    return pathOf(await this.discovery.resourceOf(kind), this.name, name);
  }

  /** Call it once the kind has been found. */
  #scopeOf(kind: Kind): string | undefined {
    return this.discovery.peek(kind)?.namespaced === false
      ? undefined
      : this.name;
  }

  async #applying(
    kind: Kind,
    object: { metadata: { name: string } },
    seen: LiveObject | undefined,
    force = true,
  ): Promise<ApiRequest> {
    // A POST would record our fields as an update, and later applies could not drop them.
    // An apply ignores the version when it creates, and no object has version 1.
    const precondition = seen ? preconditionOf(seen) : { resourceVersion: '1' };
    return {
      method: 'PATCH',
      path: await this.#pathOf(kind, object.metadata.name),
      query: { fieldManager: FIELD_MANAGER, force },
      contentType: 'application/apply-patch+yaml',
      body: {
        ...object,
        metadata: {
          ...object.metadata,
          namespace: this.#scopeOf(kind),
          ...precondition,
        },
      },
    };
  }

  #rehearse(request: ApiRequest): Promise<LiveObject> {
    return this.#send(asDryRun(request), opened =>
      this.cluster().client.json<LiveObject>(opened),
    );
  }

  #open<T>(value: T, app: string | undefined): T {
    return app && this.opener ? this.opener.open(app, value) : value;
  }

  /** The one place where sealed values leave in the clear. */
  #send<T>(
    request: ApiRequest,
    send: (opened: ApiRequest) => Promise<T>,
  ): Promise<T> {
    const { body } = request;
    if (!body || !holdsSealed(body)) return send(request);
    const app = appOf(body);
    const values = this.#open(sealedIn(body), app);
    return hideInErrors(
      valuesOfSecret({ data: values }),
      send({ ...request, body: this.#open(body, app) }),
    );
  }

  async #call<K extends Kind>(
    kind: K,
    request: ApiRequest,
  ): Promise<ObjectOf<K>> {
    const watch = await this.cluster().watchOf(kind, this.name);
    const object = await this.#send(request, opened =>
      this.cluster().client.json<ObjectOf<K>>(opened),
    );
    watch.remember(object);
    return object;
  }

  async #creating<K extends Kind>(
    kind: K,
    request: ApiRequest,
  ): Promise<ObjectOf<K>> {
    if (!this.guard)
      throw new Error(`Namespace ${this.name} was not opened with a claim.`);
    for (const known of [undefined, 'missing'] as const) {
      await this.guard(known);
      try {
        return await this.#call(kind, request);
      } catch (error) {
        if (!hasCode(error, 404) || error.status.details?.kind !== 'namespaces')
          throw error;
      }
    }
    throw new KubernetesError(404, {
      message: `namespace ${this.name} does not exist. Create it, or set createNamespace: true on the stage`,
    });
  }
}

/** Whose a request's body is, by its label. A body is an object, or the JSON patch of `rehearseReplace`. */
function appOf(body: object): string | undefined {
  const labels = Array.isArray(body)
    ? body.find(({ path }) => path === '/metadata/labels')?.value
    : (body as Partial<Manifest>).metadata?.labels;
  return labels?.[LABEL_APP];
}

function asDryRun(request: ApiRequest): ApiRequest {
  return { ...request, query: { ...request.query, dryRun: 'All' } };
}

export function preconditionOf({ metadata }: LiveObject): {
  uid: string;
  resourceVersion: string;
} {
  return { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
}
