import { isDeepStrictEqual } from 'node:util';
import type { LiveObject } from '../../model/objects';
import type { Displaced } from './displaced';
import {
  childOf,
  formatPath,
  locate,
  type FieldPath,
  type FieldSet,
} from './fieldSets';
import { managersOfField, othersFields } from './ownership';

/** The fields of these managers that `after` lacks, or has with another value. A whole that is gone stands for its parts. */
export function lostFields(
  entries: NonNullable<LiveObject['metadata']['managedFields']>,
  before: unknown,
  after: unknown,
): Displaced[] {
  const lost = (path: FieldPath, how: Displaced['how']): Displaced[] => [
    { path: formatPath(path), managers: managersOfField(entries, path), how },
  ];
  const compare = (
    set: FieldSet,
    was: unknown,
    is: unknown,
    parent: FieldPath,
  ): Displaced[] =>
    Object.entries(set).flatMap(([step, inner]) => {
      const path = [...parent, step];
      const old = childOf(was, locate(was, step));
      const current = childOf(is, locate(is, step));
      if (old === undefined) return [];
      if (current === undefined) return lost(path, 'dropped');
      if (Object.keys(inner).length > 0)
        return compare(inner, old, current, path);
      return isDeepStrictEqual(old, current) ? [] : lost(path, 'overwritten');
    });
  return compare(othersFields(entries), before, after, []);
}
