import { LABEL_APP, LABEL_STAGE } from '@throughline/backstage-plugin-common';
import { isDeepStrictEqual } from 'node:util';
import type { LiveObject, Pod } from '../model/objects';
import { editorsOf } from './editors';
import type { Kept } from './keptFields';
import { withoutStatus } from './withoutStatus';

/** An object that came, changed or went. */
export interface Change {
  object: LiveObject;
  before?: LiveObject;
  after?: LiveObject;
}

/** The objects of one kind, as of a watch's position, plus this process's own later writes. */
export class ObjectCache {
  #objects = new Map<string, LiveObject>();
  readonly #groups = new Map<string, Set<LiveObject>>();
  #position = '0';
  #lastRemembered?: LiveObject;

  /** `groupsOf` decides what `ofGroup` gives together, and `kept` what is held of an object. */
  constructor(
    private readonly groupsOf: (object: LiveObject) => string[] = object => [
      stageOf(object),
    ],
    private readonly kept?: Kept,
  ) {}

  /** The resource version to resume the watch from. */
  get position(): string {
    return this.#position;
  }

  /** Whether the server has replied with something that the watch has not brought yet. */
  get isAhead(): boolean {
    return (
      this.#lastRemembered !== undefined &&
      isAfter(this.#lastRemembered, this.#position)
    );
  }

  get(namespace: string | undefined, name: string): LiveObject | undefined {
    return this.#objects.get(`${namespace}/${name}`);
  }

  all(): LiveObject[] {
    return [...this.#objects.values()];
  }

  ofStage(
    namespace: string | undefined,
    app: string,
    stage: string,
  ): LiveObject[] {
    return this.ofGroup(`${namespace}/${app}/${stage}`);
  }

  ofGroup(group: string): LiveObject[] {
    return [...(this.#groups.get(group) ?? [])];
  }

  groups(): string[] {
    return [...this.#groups.keys()];
  }

  /** Takes a reply of the server, so that the next read does not wait for the watch to catch up. */
  remember(object: LiveObject): void {
    // If the watch is past it, the object may have been deleted since.
    if (
      !isAfter(object, this.#position) ||
      !object.metadata.labels?.[LABEL_APP]
    )
      return;
    this.#lastRemembered = this.slim(object);
    this.#put(this.#lastRemembered);
  }

  /** False if the event changes nothing that is kept, other than a version. */
  observe(type: string, object: LiveObject): boolean {
    const { resourceVersion } = object.metadata;
    this.#position = resourceVersion;
    if (type === 'BOOKMARK') return false;
    if (type === 'DELETED') {
      this.#drop(object);
      return true;
    }
    const held = this.#objects.get(keyOf(object));
    // The server's reply came first. It may have been to a read, and then nobody else has heard of it.
    if (held?.metadata.resourceVersion === resourceVersion) return true;
    const slim = this.slim(object);
    this.#put(slim);
    return !(this.kept && held && differsOnlyInVersion(held, slim));
  }

  /** What is held of an object. For an item of a list, that is the copy which is held already, if it is current. */
  slim(object: LiveObject): LiveObject {
    const held = this.#objects.get(keyOf(object));
    if (held && isSameVersion(held, object)) return held;
    // Often half of an object's size, and only needed in a takeover, which reads the object anew.
    const editors = editorsOf(object);
    const slim = object.metadata.managedFields
      ? {
          ...object,
          ...(editors && { editors }),
          metadata: { ...object.metadata, managedFields: undefined },
        }
      : object;
    return this.kept?.(slim) ?? slim;
  }

  /** Takes a fresh list. */
  replace(objects: LiveObject[], position: string): void {
    this.replaceWithSlim(
      objects.map(object => this.slim(object)),
      position,
    );
  }

  /** The same, for what `slim` gave. It gives the changes that no event has told of. */
  replaceWithSlim(objects: LiveObject[], position: string): Change[] {
    const [earlier, told] = [this.#objects, this.#position];
    const remembered = [...earlier.values()].filter(
      object => isAfter(object, position) && isAfter(object, told),
    );
    this.#objects = new Map();
    this.#groups.clear();
    this.#position = position;
    for (const object of [...objects, ...remembered]) this.#put(object);

    const changes: Change[] = [];
    for (const [key, before] of earlier)
      if (
        this.#objects.get(key)?.metadata.uid !== before.metadata.uid ||
        !this.#objects.has(key)
      )
        changes.push({ object: before, before });
    for (const [key, after] of this.#objects) {
      const before = earlier.get(key);
      if (
        !before ||
        before.metadata.uid !== after.metadata.uid ||
        isAfter(before, told)
      )
        changes.push({ object: after, after });
      else if (!isSameVersion(before, after))
        changes.push({ object: after, before, after });
    }
    return changes;
  }

  #put(slim: LiveObject): void {
    if (!this.#drop(slim)) return;
    this.#objects.set(keyOf(slim), slim);
    for (const group of this.groupsOf(slim))
      this.#groups.set(group, (this.#groups.get(group) ?? new Set()).add(slim));
  }

  /** False if a later version is held, which then stays. */
  #drop(object: LiveObject): boolean {
    const held = this.#objects.get(keyOf(object));
    if (!held) return true;
    if (isAfter(held, object.metadata.resourceVersion)) return false;
    this.#objects.delete(keyOf(held));
    for (const group of this.groupsOf(held)) {
      const siblings = this.#groups.get(group);
      siblings?.delete(held);
      if (siblings?.size === 0) this.#groups.delete(group);
    }
    return true;
  }
}

function keyOf({ metadata }: LiveObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function stageOf({ metadata }: LiveObject): string {
  return `${metadata.namespace}/${metadata.labels?.[LABEL_APP]}/${metadata.labels?.[LABEL_STAGE]}`;
}

// Within one kind, the built-in resources' versions are rising integers.
function isAfter(object: LiveObject, version: string): boolean {
  return BigInt(object.metadata.resourceVersion) > BigInt(version);
}

function isSameVersion(a: LiveObject, b: LiveObject): boolean {
  return (
    a.metadata.resourceVersion === b.metadata.resourceVersion &&
    a.metadata.uid === b.metadata.uid
  );
}

function differsOnlyInVersion(held: LiveObject, next: LiveObject): boolean {
  const { resourceVersion } = held.metadata;
  return (
    isAfter(next, resourceVersion) &&
    // The status first, as that is where most differ.
    isDeepStrictEqual((held as Pod).status, (next as Pod).status) &&
    isDeepStrictEqual(withoutStatus(held), withoutStatus(next))
  );
}
