import { isError } from '@backstage/errors';
import {
  holdsEntity,
  mayHoldStrays,
  strayFilter,
} from '@throughline/backstage-plugin-spec';
import { existsSync, readdirSync, type Dirent } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../runtime/digest';
import { assertAllowed } from './allowedSources';
import { ifThere, inspect, isMissing, load, type DiskFile } from './diskFiles';
import { checkListing, isWanted, type SourceFiles } from './files';
import type { SourcePlace } from './resolveSource';
import { SourceError } from './SourceError';

// A folder has no commits, so it counts as whole once nothing in it has changed for this long.
export const QUIET_MS = 250;
const READS_BEFORE_GIVING_UP = 20;
/** The folder is searched at each poll, however much else it holds. */
const MOST_ENTRIES_SEARCHED = 2_000;

/** Reads a folder on the backend's own disk. Undefined if it still has the given ETag. */
export async function readFolder(
  place: SourcePlace,
  allowed: string[],
  etag?: string,
): Promise<SourceFiles | undefined> {
  assertAllowed(`file:${place.folder}`, allowed);
  try {
    for (let reads = 0; reads < READS_BEFORE_GIVING_UP; reads++) {
      const listing = await list(place, allowed);
      const tag = digest(listing);
      if (tag === etag) return undefined;
      checkListing(
        place,
        listing.files.map(({ path }) => path),
      );
      const files = listing.files.map(load);
      const strays = listing.strays.map(file => ifThere(() => load(file)));

      const age =
        Date.now() - Math.max(0, ...listing.files.map(file => file.changedAt));
      if (age < QUIET_MS) await sleep(Math.min(QUIET_MS - age, QUIET_MS));
      if (digest(await list(place, allowed)) === tag)
        return {
          files,
          strays: strays.flatMap(file => file ?? []),
          etag: tag,
          repoRoot: listing.repoRoot,
        };
    }
  } catch (error) {
    if (!isError(error) || !isMissing(error)) throw error;
    throw new SourceError(
      `${String(error.path)} does not exist.`,
      "Create it, or correct the entity's source annotation.",
    );
  }
  throw new SourceError(
    `The files in ${place.folder} keep changing.`,
    'They are read once they stay the same.',
    true,
  );
}

interface Listing {
  files: DiskFile[];
  strays: DiskFile[];
  repoRoot: boolean;
}

/**
 * A trip through the thread pool costs many times the call that it makes, so only the folder is found that way. The
 * other calls hold up the process, so their number must stay within the limits of a source.
 */
async function list(place: SourcePlace, allowed: string[]): Promise<Listing> {
  const folder = await locate(place, allowed);
  const inspectAll = (paths: string[]): DiskFile[] =>
    paths.flatMap(
      path =>
        (place.optional
          ? ifThere(() => inspect(folder, path))
          : inspect(folder, path)) ?? [],
    );
  if (place.files)
    return {
      files: inspectAll(place.files),
      strays: [],
      repoRoot: false,
    };

  const entries = entriesOf(folder);
  const names = entries.map(({ name }) => name);
  const repoRoot = existsSync(join(folder, '.git')) || holdsEntity(names);
  const wanted = entries
    .filter(entry => !entry.isDirectory() && isWanted(place, entry.name))
    .map(({ name }) => name);
  checkListing(place, wanted);
  return {
    files: inspectAll(wanted),
    strays: repoRoot ? [] : listStrays(folder, entries),
    repoRoot,
  };
}

function listStrays(folder: string, top: Dirent[]): DiskFile[] {
  const [byName, bySize] = [strayFilter(), strayFilter()];
  const files = plainFilesBelow(folder, top)
    .filter(path => byName(path, 0))
    .map(path => ifThere(() => inspect(folder, path)));
  return files.flatMap(file =>
    file && bySize(file.path, file.size) ? file : [],
  );
}

/** The folder's real path. A link must not lead away from the entity's own folder, or to one that is not allowed. */
async function locate(place: SourcePlace, allowed: string[]): Promise<string> {
  const folder = await realpath(place.folder);
  // A path with no link in it has been checked, and is below the entity's folder already.
  if (folder === place.folder) return folder;
  assertAllowed(`file:${folder}`, allowed);
  if (place.base === undefined) return folder;
  if (join(folder, sep).startsWith(join(await realpath(place.base), sep)))
    return folder;
  throw new SourceError(
    `${place.folder} is a symbolic link that leaves the entity's folder.`,
    'Put the folder itself there.',
  );
}

function entriesOf(folder: string): Dirent[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Nearest first. */
function plainFilesBelow(folder: string, top: Dirent[]): string[] {
  const queue = top.map(entry => ({ path: entry.name, entry }));
  for (const { path, entry } of queue) {
    if (queue.length >= MOST_ENTRIES_SEARCHED) break;
    if (!entry.isDirectory() || !mayHoldStrays(path)) continue;
    for (const inner of ifThere(() => entriesOf(join(folder, path))) ?? [])
      queue.push({ path: posix.join(path, inner.name), entry: inner });
  }
  return queue
    .slice(0, MOST_ENTRIES_SEARCHED)
    .filter(({ entry }) => entry.isFile())
    .map(({ path }) => path);
}
