/** The fields that a manager owns, as `managedFields` lists them: `f:NAME`, `k:{KEYS}` and `v:VALUE`, and `.` for the node itself. */
export type FieldSet = { [step: string]: FieldSet };

/** The steps from an object's root to one of its fields. */
export type FieldPath = string[];

type Fields = Record<string, unknown>;

export function union(a: FieldSet, b: FieldSet): FieldSet {
  const merged = { ...a };
  for (const [step, inner] of Object.entries(b))
    merged[step] = union(a[step] ?? {}, inner);
  return merged;
}

/** The set without a field and all that is in it. */
export function omit(set: FieldSet, [step, ...rest]: FieldPath): FieldSet {
  const { [step]: inner, ...others } = set;
  if (!inner) return set;
  if (rest.length === 0) return others;
  if (!inner[rest[0]]) return set;
  const left = omit(inner, rest);
  // An empty node would stand for the whole value.
  return Object.keys(left).length > 0 ? { ...others, [step]: left } : others;
}

/** What the set has of a field, with the way to it. */
export function pick(
  set: FieldSet,
  [step, ...rest]: FieldPath,
): FieldSet | undefined {
  const inner = set[step] && (rest.length ? pick(set[step], rest) : set[step]);
  return inner && { [step]: inner };
}

/** The fields by which a list's item is known. Empty for any other step. */
export function keysOf(step: string): Fields {
  return step.startsWith('k:') ? JSON.parse(step.slice(2)) : {};
}

/** The name or index at which a value holds the step's field, if it does. */
export function locate(
  value: unknown,
  step: string,
): string | number | undefined {
  const argument = step.slice(2);
  if (!Array.isArray(value))
    return step.startsWith('f:') && childOf(value, argument) !== undefined
      ? argument
      : undefined;
  const keys = Object.entries(keysOf(step));
  const index = value.findIndex(item =>
    step.startsWith('k:')
      ? keys.every(
          ([key, wanted]) =>
            // The only key that the server fills in.
            (childOf(item, key) ?? (key === 'protocol' && 'TCP')) === wanted,
        )
      : JSON.stringify(item) === argument,
  );
  return index < 0 ? undefined : index;
}

export function childOf(
  value: unknown,
  at: string | number | undefined,
): unknown {
  return typeof value === 'object' &&
    value !== null &&
    at !== undefined &&
    Object.hasOwn(value, at)
    ? (value as Fields)[at]
    : undefined;
}

/** As the API server writes it, such as `spec.ports[port=80,protocol="TCP"].name`. */
export function formatPath(path: FieldPath): string {
  return path
    .map(step => {
      if (step.startsWith('f:')) return `.${step.slice(2)}`;
      if (step.startsWith('v:')) return `[=${step.slice(2)}]`;
      const keys = Object.entries(keysOf(step));
      return `[${keys.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(',')}]`;
    })
    .join('')
    .slice(1);
}
