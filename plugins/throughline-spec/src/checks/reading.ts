import type { CheckDefinition } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, quote } from '../lint/finding';
import { forEachRepeat } from '../values/names';
import { stated } from '../values/stated';

export type CheckKind = 'task' | 'evaluation';

/** A check with errors still has a reading, so that naming it is not a second error. */
export interface CheckReading<T extends CheckDefinition = CheckDefinition> {
  /** Its name is empty if none could be read. */
  definition: T;
  document: SourceDocument;
  /** Other documents that it takes a part from. */
  partsFrom?: SourceDocument[];
  /** A part of it is in a document that was not read. */
  incomplete?: boolean;
}

export function readCheckKeys(
  spec: { needs?: string[]; stages?: string[]; blocking?: boolean },
  document: SourceDocument,
): Omit<CheckDefinition, 'name'> {
  for (const key of ['needs', 'stages'] as const)
    forEachRepeat(spec[key] ?? [], (name, index) =>
      document.report(
        error(
          ['spec', key, index],
          `${key} names ${quote(name)} twice`,
          'Keep only one.',
        ),
      ),
    );
  return {
    ...stated({ needs: spec.needs, stages: spec.stages }),
    ...(spec.blocking === false && { blocking: false }),
  };
}
