import {
  childOf,
  keysOf,
  locate,
  type FieldPath,
  type FieldSet,
} from './fieldSets';

/** A field that another manager has, and that we do not set. */
export interface Addition {
  path: FieldPath;
  /** Where it is in the merged object, as a validation error would name it. */
  position: Array<string | number>;
}

/** What an apply would make of an object: our fields, and those of `theirs` beside them. Additions are listed at every depth. */
export function withAdditions<T>(
  wanted: T,
  live: unknown,
  theirs: FieldSet,
): { merged: T; additions: Addition[] } {
  const additions: Addition[] = [];

  function merge(
    ours: unknown,
    value: unknown,
    set: FieldSet,
    { path, position }: Addition,
  ): unknown {
    // A value that is owned whole.
    if (Object.keys(set).length === 0) return ours ?? value;
    const keys = keysOf(path.at(-1) ?? '');
    const items = Array.isArray(value) ? [...((ours ?? []) as unknown[])] : [];
    const fields = { ...(ours ?? keys) } as Record<string, unknown>;
    for (const [step, inner] of Object.entries(set)) {
      const from = locate(value, step);
      if (from === undefined || Object.hasOwn(keys, from)) continue;
      const shared = locate(ours, step);
      const isItem = typeof from === 'number';
      // An item that we drop goes whole, even if they have edited it.
      const isOnlyEdited = Object.keys(inner).length > 0 && !inner['.'];
      if (isItem && shared === undefined && isOnlyEdited) continue;

      const to = shared ?? (isItem ? items.length : from);
      const place = { path: [...path, step], position: [...position, to] };
      if (shared === undefined) additions.push(place);
      const child = merge(
        childOf(ours, shared),
        childOf(value, from),
        inner,
        place,
      );
      if (typeof to === 'number') items[to] = child;
      else fields[to] = child;
    }
    return Array.isArray(value) ? items : fields;
  }

  const merged = merge(wanted, live, theirs, { path: [], position: [] }) as T;
  return { merged, additions };
}

/** The additions in the order in which to suspect them of errors at these fields: the nearest first, and of those the smallest. */
export function suspectsOf(
  additions: Addition[],
  faultyFields: string[],
): Addition[] {
  const faults = faultyFields.map(field =>
    field.split(/[.[\]]/).filter(Boolean),
  );
  const nearness = ({ position }: Addition) =>
    Math.max(
      ...faults.map(fault => {
        const split = position.findIndex((at, i) => String(at) !== fault[i]);
        return split < 0 ? position.length : split;
      }),
    );
  return additions
    .map(addition => ({ addition, near: nearness(addition) }))
    .sort(
      (a, b) =>
        b.near - a.near || b.addition.path.length - a.addition.path.length,
    )
    .map(({ addition }) => addition);
}
