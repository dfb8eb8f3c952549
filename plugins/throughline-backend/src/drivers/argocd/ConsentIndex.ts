import { consentOf, type KargoProject } from '../../model/consent';
import type { LiveObject } from '../../model/objects';
import type { StageKey } from '../../model/stages';

/** Which stages each object of one namespace names, so that a change costs only as much as its own list is long. */
export class ConsentIndex {
  readonly #named = new Map<string, Set<string>>();

  constructor(
    private readonly kargo: KargoProject[],
    private readonly wake: (stage: StageKey) => void,
  ) {}

  /** Wakes the stages that the object named before, and those that it names now. No `object`: it is gone. */
  changed(name: string, object?: LiveObject): void {
    const before = this.#named.get(name) ?? [];
    const { stages } = consentOf(object?.metadata.annotations, this.kargo);
    if (stages.size > 0) this.#named.set(name, stages);
    else this.#named.delete(name);
    for (const id of new Set([...before, ...stages])) {
      const colon = id.indexOf(':');
      this.wake({ app: id.slice(0, colon), stage: id.slice(colon + 1) });
    }
  }

  /** After a gap in the watch, when any of them may have changed or gone. */
  replace(objects: LiveObject[]): void {
    const byName = new Map(
      objects.map(object => [object.metadata.name, object]),
    );
    for (const name of new Set([...this.#named.keys(), ...byName.keys()]))
      this.changed(name, byName.get(name));
  }
}
