import type { Problem } from '@throughline/backstage-plugin-common';
import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import { findClashes, findUnpinned } from '../../model/releases/assignments';
import type { Snapshot } from '../../model/releases/types';
import { explainNoFile, fileFor } from './files/setVersions';
import type { EditedFiles } from './types';

/** The release's values that a stage which edits files has no place for. */
export function rehearseEdits(
  stage: string,
  edit: EditedFiles,
  snapshot: Snapshot,
): Problem[] {
  const assignments = assignmentsOf(snapshot);
  const homeless = assignments.find(one => !fileFor(one, edit));
  const noFile = homeless && explainNoFile(homeless);
  return [
    ...(noFile
      ? [
          {
            severity: 'error' as const,
            message: `In stage ${stage}, ${noFile.cause}.`,
            fix: `${noFile.fix}.`,
          },
        ]
      : []),
    // Git has one file for all sources.
    ...findClashes(stage, assignments),
    ...findUnpinned(stage, snapshot),
  ];
}
