import { formatPath } from '../lint/finding';
import { isLeaf, isNull, valueAt, type Value, type YamlPath } from './values';

/**
 * Why a value cannot be set without changing something else. Neither text ends in a full stop.
 *
 * @public
 */
export interface YamlObstacle {
  cause: string;
  fix: string;
}

/** Ends an edit. Its path starts with the index of a document. */
export class Obstructed extends Error {
  constructor(
    readonly path: YamlPath,
    readonly obstacle: YamlObstacle,
  ) {
    super(obstacle.cause);
  }
}

const keyOf = (path: YamlPath) => formatPath(path.slice(1));

export const sharedWith = (other: YamlPath): YamlObstacle => ({
  cause: `${keyOf(other)} takes the same value through a YAML alias, and would change too`,
  fix: `Have the release set ${keyOf(other)} as well, or write its value out in the file`,
});

export const inheritedBy = (other: YamlPath): YamlObstacle => ({
  cause: `a "<<" key would give ${keyOf(other)} a value that it must not have`,
  fix: `Write out the keys that "<<" brings to ${keyOf(other.slice(0, -1))}`,
});

export const overriddenByMerge = (path: YamlPath): YamlObstacle => ({
  cause: `Helm and Kustomize let a "<<" key override the keys above it, and would get ${keyOf(path)} wrong`,
  fix: 'Move "<<" to the top of its map, and give the map only one',
});

export const UNUSUAL_LAYOUT: YamlObstacle = {
  cause: 'the edited file does not read as intended',
  fix: 'Write the key out as a plain "key: value" line, with no YAML tag',
};

/** What keeps a scalar from being put at a path, judging by the values alone. */
export function findObstacle(
  documents: Value,
  path: YamlPath,
  replacesCollections: boolean,
): YamlObstacle | undefined {
  const fix = 'Correct the key or the file';
  for (const [depth, step] of path.entries()) {
    const parent = path.slice(0, depth);
    const value = valueAt(documents, parent);
    const needed = typeof step === 'number' ? 'a list' : 'a map';
    if (value && !isNull(value) && shapeOf(value) !== needed)
      return {
        cause: `${keyOf(parent)} is ${shapeOf(value)}, not ${needed}`,
        fix,
      };
    const length = Array.isArray(value) ? value.length : 0;
    if (typeof step === 'number' && step > length)
      return { cause: `${keyOf(parent)} has no item [${length}]`, fix };
  }
  const old = valueAt(documents, path);
  return old && !isLeaf(old) && !replacesCollections
    ? { cause: `it is ${shapeOf(old)}`, fix }
    : undefined;
}

function shapeOf(value: Value): string {
  if (isLeaf(value)) return 'a single value';
  return Array.isArray(value) ? 'a list' : 'a map';
}
