import { SOURCE_LIMITS } from '../limits';
import type { Path } from '../lint/finding';
import { sortedEntries } from '../values/names';

/** A YAML value with its aliases and merge keys resolved, and every scalar as the text that was written. */
export interface Tree {
  value: unknown;
  offset: number;
  /** A scalar without quotes or a tag, which other readers may take for a number or a boolean. */
  plain?: boolean;
  /** It has an anchor that an alias uses. */
  aliased?: boolean;
  children?: Map<string | number, Branch>;
  /** About its size in bytes, were its aliases written out. */
  weight: number;
  depth: number;
}

export interface Branch {
  keyOffset: number;
  tree: Tree;
}

/** What is left of the limits that a source's files share, so that many small files are no way round them. */
export interface Budget {
  tokens: number;
  aliasBytes: number;
}

export interface YamlFault {
  offset: number;
  message: string;
  fix: string;
  /** FIAAS read such a file. */
  fiaasAccepted?: boolean;
}

/** Ends the reading of a file. Its message holds nothing of the file's content. */
export class UnreadableYaml extends Error {
  constructor(readonly fault: YamlFault) {
    super(fault.message);
  }
}

export function tooDeep(offset: number): UnreadableYaml {
  const message = `the file nests more than ${SOURCE_LIMITS.depth} levels deep`;
  return new UnreadableYaml({
    offset,
    message,
    fix: 'Flatten it, or move it out of the source folder.',
  });
}

export function subtree(root: Tree, path: Path): Tree | undefined {
  return path.reduce<Tree | undefined>(
    (tree, step) => tree?.children?.get(step)?.tree,
    root,
  );
}

/** Whether all of a value is used elsewhere, through aliases. */
export function holdsOnlyAnchors(tree: Tree | undefined): boolean {
  const branches = [...(tree?.children?.values() ?? [])];
  return (
    tree?.aliased === true ||
    (branches.length > 0 &&
      branches.every(branch => holdsOnlyAnchors(branch.tree)))
  );
}

/** The value as JSON, with the numbers and booleans that FIAAS's YAML reader would have found. */
export function typedValue(tree: Tree | undefined): unknown {
  if (!tree) return undefined;
  const { value, children, plain } = tree;
  if (children) {
    const entries = [...children].map(
      ([key, branch]) => [key, typedValue(branch.tree)] as const,
    );
    return Array.isArray(value)
      ? entries.map(([, item]) => item)
      : Object.fromEntries(sortedEntries(Object.fromEntries(entries)));
  }
  if (!plain || typeof value !== 'string') return value;
  if (/^(true|yes|on|false|no|off)$/i.test(value))
    return /^(true|yes|on)$/i.test(value);
  // Digits that a number would lose, as in 1.10 or a long id, stay text.
  return Number.isFinite(Number(value)) &&
    String(Number(value)) === value.replace(/\.0$/, '')
    ? Number(value)
    : value;
}

/** Where the value at `path` starts, or else the nearest key above it. */
export function locate(
  root: Tree,
  path: Path,
  atKey: boolean,
): { offset: number; exact: boolean } {
  let branch: Branch = { keyOffset: root.offset, tree: root };
  for (const step of path) {
    const next = branch.tree.children?.get(step);
    if (!next) return { offset: branch.keyOffset, exact: false };
    branch = next;
  }
  const isText = typeof branch.tree.value === 'string';
  return {
    offset: isText && !atKey ? branch.tree.offset : branch.keyOffset,
    exact: true,
  };
}

/** Text that is copied from a web page or a chat often has these, and YAML takes them for letters. */
export const NO_BREAK_SPACE = {
  message: 'a no-break space (U+00A0) stands where YAML needs a plain space',
  fix: 'Retype the spaces on this line.',
};
