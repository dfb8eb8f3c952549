import { isError } from '@backstage/errors';
import {
  SOURCE_LIMITS,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { join, sep } from 'node:path';

/** A file on disk, before its content is read. */
export interface DiskFile extends Pick<SourceFile, 'path' | 'unread'> {
  /** Where its content is, with links followed. */
  real: string;
  size: number;
  changedAt: number;
}

/** Looks at a file in a folder, given by its real path. No link is followed out of it. Undefined for what is no file. */
export function inspect(folder: string, path: string): DiskFile | undefined {
  const named = join(folder, path);
  const own = lstatSync(named);
  // Every app's folder is listed at each poll, and a file right in it needs no more than that.
  const isPlain = !own.isSymbolicLink() && !path.includes('/');
  const real = isPlain ? named : ifThere(() => realpathSync.native(named));
  const stats =
    real?.startsWith(join(folder, sep)) &&
    // A clone's own files are not the repo's, and may hold its credentials.
    !real.slice(folder.length).split(sep).includes('.git') &&
    (isPlain ? own : statSync(real));
  if (real && stats && stats.isFile()) {
    const { size, ctimeMs: changedAt } = stats;
    return size > SOURCE_LIMITS.fileBytes
      ? { path, real, size, changedAt, unread: 'tooLarge' }
      : { path, real, size, changedAt };
  }
  return isPlain
    ? undefined
    : { path, real: named, size: 0, changedAt: own.ctimeMs, unread: 'badLink' };
}

export function load({ path, real, unread }: DiskFile): SourceFile {
  if (unread) return { path, content: '', unread };
  // A pipe that has taken the file's place must not hold the process up.
  const file = openSync(real, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return { path, content: readFileSync(file) };
  } finally {
    closeSync(file);
  }
}

export function ifThere<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function isMissing(error: unknown): boolean {
  return (
    isError(error) &&
    ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(String(error.code))
  );
}

export async function unlessNoFile<T>(
  operation: Promise<T>,
): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
