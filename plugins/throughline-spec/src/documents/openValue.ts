import { SOURCE_LIMITS } from '../limits';
import type { Branch, Tree } from '../yaml/tree';
import { SourceDocument } from './SourceDocument';

/** A document that something else has parsed. It has no lines, so its `findings` are all that it reports. */
export function openValue(value: unknown): SourceDocument {
  return new SourceDocument(
    '',
    { tree: treeOf(value, 0), faults: [] },
    () => ({ line: 1, column: 1 }),
    [],
  );
}

function treeOf(value: unknown, depth: number): Tree {
  const leaf = { offset: 0, weight: 0, depth: 0 };
  // No format nests so deep, so what is cut off would never be read.
  if (value === null || value === undefined || depth > SOURCE_LIMITS.depth)
    return { ...leaf, value: null };
  if (typeof value !== 'object')
    return { ...leaf, value: String(value), plain: typeof value !== 'string' };

  const entries: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(value);
  const children = new Map<string | number, Branch>(
    entries.map(([key, item]) => [
      key,
      { keyOffset: 0, tree: treeOf(item, depth + 1) },
    ]),
  );
  const values = [...children].map(
    ([key, { tree }]) => [key, tree.value] as const,
  );
  return {
    ...leaf,
    children,
    value: Array.isArray(value)
      ? values.map(([, item]) => item)
      : Object.fromEntries(values),
  };
}
