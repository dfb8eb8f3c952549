import {
  isSourceFile,
  SOURCE_LIMITS,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import type { SourcePlace } from './resolveSource';
import { SourceError } from './SourceError';

/** A source's files, all of one moment. */
export interface SourceFiles {
  files: SourceFile[];
  /** The folder's other files that could be a misplaced spec or context. */
  strays: SourceFile[];
  /** Where only FIAAS's file names count as specs. */
  repoRoot: boolean;
  commit?: string;
  etag?: string;
}

export function isWanted(place: SourcePlace, path: string): boolean {
  return place.files ? place.files.includes(path) : isSourceFile(path);
}

/** Refuses, before any content is held in memory, a listing that lacks a named file or has too many. */
export function checkListing(place: SourcePlace, paths: string[]): void {
  const missing = place.files?.find(path => !paths.includes(path));
  if (missing)
    throw new SourceError(
      `The source lists ${missing}, which is not in ${place.folder}.`,
      'Add the file, or take it off the list.',
    );
  if (paths.length > SOURCE_LIMITS.files) {
    throw new SourceError(
      `The source has ${paths.length} YAML files; the limit is ${SOURCE_LIMITS.files}.`,
      "Keep only the app's files in the folder, or list them.",
    );
  }
}
