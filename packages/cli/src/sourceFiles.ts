import { formatProblem } from '@throughline/backstage-plugin-common';
import {
  isSourceFile,
  mayHoldStrays,
  SOURCE_LIMITS,
  strayFilter,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, posix, sep } from 'node:path';
import { Refusal } from './Terminal';

export const USUAL_FOLDER = '.throughline';

/** A repo's usual source folder, or else the folder itself. */
export function sourceFolder(path: string): string {
  const nested = join(path, USUAL_FOLDER);
  if (!lstatSync(nested, { throwIfNoEntry: false })) return path;
  if (leadsInto(path, nested)) return nested;
  throw new Refusal(
    `${nested} is a symbolic link that leads to no folder in the repo. Put the folder itself there.`,
  );
}

/** The YAML files directly in a folder, with paths relative to it. As in the portal, no link is followed out of it. */
export function filesIn(folder: string): SourceFile[] {
  return yamlNamesIn(folder).flatMap(path => readInside(folder, path) ?? []);
}

/** The files in and below a folder that could be a misplaced spec or context, with paths relative to it. */
export function straysIn(folder: string): SourceFile[] {
  const isStray = strayFilter();
  const strays: SourceFile[] = [];
  const folders = ['.'];
  for (const inner of folders)
    for (const name of namesIn(join(folder, inner))) {
      const path = posix.join(inner, name);
      const stats = lstatSync(join(folder, path));
      if (stats.isDirectory() && mayHoldStrays(path)) folders.push(path);
      else if (stats.isFile() && isStray(path, stats.size))
        strays.push({ ...readFile(join(folder, path)), path });
    }
  return strays;
}

/** The YAML files of a source folder, or of a repo's usual one, with the paths that the shell knows them by. */
export function readFolder(path: string): SourceFile[] {
  const folder = sourceFolder(path);
  return filesIn(folder).map(file => ({
    ...file,
    path: join(folder, file.path),
  }));
}

/** The other YAML files in a file's folder. Nobody asked for them, so one that cannot be read is left out. */
export function readNeighbours(path: string): SourceFile[] {
  const attempt = <T>(work: () => T[]): T[] => {
    try {
      return work();
    } catch {
      return [];
    }
  };
  const folder = dirname(path);
  return attempt(() => yamlNamesIn(folder))
    .filter(name => name !== basename(path))
    .flatMap(name => attempt(() => [readInside(folder, name)]))
    .flatMap(file => (file ? { ...file, path: join(folder, file.path) } : []));
}

/** One file that the caller has named, with the path that the shell knows it by. */
export function readFile(path: string): SourceFile {
  const stats = reading(path, () => statSync(path));
  if (stats.isDirectory())
    throw new Refusal(`${path} is a folder. Name a file in it.`);
  if (stats.size > SOURCE_LIMITS.fileBytes)
    throw new Refusal(
      formatProblem({
        severity: 'error',
        file: path,
        message: `It has ${stats.size} bytes; the limit is ${SOURCE_LIMITS.fileBytes}.`,
        fix: 'Split it, or move it out of the folder.',
      }),
    );
  return { path, content: reading(path, () => readFileSync(path)) };
}

function readInside(folder: string, path: string): SourceFile | undefined {
  const file = join(folder, path);
  const isLink = lstatSync(file).isSymbolicLink();
  const stats = isLink && !leadsInto(folder, file) ? undefined : statSync(file);
  if (!stats?.isFile())
    return isLink ? { path, content: '', unread: 'badLink' } : undefined;
  return stats.size > SOURCE_LIMITS.fileBytes
    ? { path, content: '', unread: 'tooLarge' }
    : { ...readFile(file), path };
}

function leadsInto(folder: string, path: string): boolean {
  return (
    existsSync(path) &&
    realpathSync(path).startsWith(join(realpathSync(folder), sep))
  );
}

function yamlNamesIn(folder: string): string[] {
  return namesIn(folder).filter(isSourceFile);
}

function namesIn(folder: string): string[] {
  return reading(folder, () => readdirSync(folder)).sort();
}

function reading<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Refusal(
      `${path} cannot be read: ${error instanceof Error ? error.message : error}`,
    );
  }
}
