import { doubleQuoted } from './yamlText';

/**
 * The keys that lead to a value. A number is a place in a list.
 *
 * @public
 */
export type YamlPath = Array<string | number>;

/** A file's value, with aliases and merge keys resolved. An alias shares its anchor's objects, so none is ever changed. */
export type Value = Leaf | Fields | Item[];

export type Fields = Map<string, Value>;

export interface Item {
  value: Value;
  /** Its place in the list as that is written. Absent if it is new. */
  writtenAt?: number;
}

export interface Leaf {
  data: unknown;
  text: string;
  /** How it is written, unless every reader takes it for text. */
  literal?: string;
}

export const NULL: Leaf = { data: null, text: '', literal: '' };

export function textLeaf(text: string): Leaf {
  return { data: text, text };
}

export function isLeaf(value: Value | undefined): value is Leaf {
  return value !== undefined && 'data' in value;
}

export function isNull(value: Value | undefined): boolean {
  return isLeaf(value) && value.data === null;
}

export function literalOf({ text, literal }: Leaf): string {
  return literal ?? doubleQuoted(text);
}

export function entriesOf(value: Value): Array<[string | number, Value]> {
  if (isLeaf(value)) return [];
  return Array.isArray(value)
    ? value.map((item, index) => [index, item.value])
    : [...value];
}

export function valueAt(
  value: Value | undefined,
  [step, ...rest]: YamlPath,
): Value | undefined {
  if (step === undefined) return value;
  if (typeof step === 'number')
    return Array.isArray(value) ? valueAt(value[step]?.value, rest) : undefined;
  return value instanceof Map ? valueAt(value.get(step), rest) : undefined;
}

/** A copy with another value at the path, or with none. The path must have no obstacle. */
export function withValue(
  value: Value | undefined,
  [step, ...rest]: YamlPath,
  put: Value | undefined,
): Value | undefined {
  if (step === undefined) return put;
  const inner = withValue(valueAt(value, [step]), rest, put);
  if (typeof step === 'number') {
    const items = Array.isArray(value) ? value : [];
    return inner
      ? items.toSpliced(step, 1, { ...items[step], value: inner })
      : items.toSpliced(step, 1);
  }
  const fields: Fields = new Map(value instanceof Map ? value : []);
  if (inner) fields.set(step, inner);
  else fields.delete(step);
  return fields;
}

/** Where two values first differ, if they do. The order of a map's keys does not count. */
export function findDifference(
  a: Value | undefined,
  b: Value | undefined,
): YamlPath | undefined {
  if (a === b || (isNull(a) && isNull(b))) return undefined;
  if (isLeaf(a) && isLeaf(b))
    return a.text === b.text && a.literal === b.literal ? undefined : [];
  if (!a || !b || isLeaf(a) || isLeaf(b)) return [];
  if (Array.isArray(a) !== Array.isArray(b)) return [];
  for (const [step, inner] of entriesOf(a)) {
    const path = findDifference(inner, valueAt(b, [step]));
    if (path) return [step, ...path];
  }
  return entriesOf(b)
    .find(([step]) => !valueAt(a, [step]))
    ?.slice(0, 1) as YamlPath | undefined;
}

/** Gives values as plain data, and converts none twice. */
export function dataReader(): (value: Value) => unknown {
  const known = new WeakMap<Value, unknown>();
  return function dataOf(value): unknown {
    if (isLeaf(value)) return value.data;
    if (!known.has(value))
      known.set(
        value,
        Array.isArray(value)
          ? value.map(item => dataOf(item.value))
          : Object.fromEntries(
              [...value].map(([key, inner]) => [key, dataOf(inner)]),
            ),
      );
    return known.get(value);
  };
}
