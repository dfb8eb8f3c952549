/**
 * The keys that lead to a value. A number is a place in a list.
 *
 * @public
 */
export type YamlPath = Array<string | number>;

export function valueAt(data: unknown, [step, ...rest]: YamlPath): unknown {
  if (step === undefined) return data;
  return typeof data === 'object' && data !== null && Object.hasOwn(data, step)
    ? valueAt(Reflect.get(data, step), rest)
    : undefined;
}

/** A copy that shares nothing on the way to the value, since an alias shares its anchor's objects. */
export function withValue(
  data: unknown,
  [step, ...rest]: YamlPath,
  value: unknown,
): unknown {
  if (step === undefined) return value;
  const inner = withValue(valueAt(data, [step]), rest, value);
  return typeof step === 'number'
    ? (Array.isArray(data) ? data : []).toSpliced(step, 1, inner)
    : { ...(data as object), [step]: inner };
}

/** Whether the path names a place in a list that is more than one past its end. */
export function leavesGap(data: unknown, [step, ...rest]: YamlPath): boolean {
  if (step === undefined) return false;
  const length = Array.isArray(data) ? data.length : 0;
  return (
    (typeof step === 'number' && step > length) ||
    leavesGap(valueAt(data, [step]), rest)
  );
}
