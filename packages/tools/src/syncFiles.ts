import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { explains, noteToWrite, readPendingNotes } from './contract/changesets';
import { findBreaks } from './contract/findBreaks';
import { namesOf, type RecordName } from './contract/names';
import { SEPARATOR, Surface } from './contract/Surface';

export interface Generated {
  /** By path in the checkout. */
  files: Record<string, string>;
  contract: Partial<Record<RecordName, Surface>>;
}

export interface SyncResult {
  /** The files that differed. */
  stale: string[];
  /** The breaks that no pending changeset explains, each with the note that would. */
  unexplained: Array<{ change: string; note: string }>;
}

/**
 * Compares what is under `root`, and with `write` updates it. A record of the contract takes a break only while a changeset
 * explains it. From then on the record matches the code, so it does not matter that a release deletes the changeset.
 */
export function syncFiles(
  root: string,
  { files, contract }: Generated,
  { write }: { write: boolean },
): SyncResult {
  const read = (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '';
  const notes = readPendingNotes(root);

  const wanted = { ...files };
  const unexplained: SyncResult['unexplained'] = [];
  for (const [record, surface] of Object.entries(contract)) {
    const file = `contract/${record}.tsv`;
    // Against no record, every break would pass.
    if (!existsSync(join(root, file)))
      throw new Error(
        `${file} is missing, so breaking changes cannot be found. Restore it from Git. For a new record, create the file empty.`,
      );
    const found = findBreaks(Surface.parse(read(file)), surface).flatMap(
      ({ path, what }) => {
        const names = namesOf(record as RecordName, path.split(SEPARATOR));
        if (notes.some(note => explains(note, names))) return [];
        return { change: `${file}: ${path} ${what}`, note: noteToWrite(names) };
      },
    );
    unexplained.push(...found);
    if (found.length === 0) wanted[file] = surface.toString();
  }

  const stale = Object.keys(wanted).filter(path => read(path) !== wanted[path]);
  for (const path of write ? stale : []) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), wanted[path]);
  }
  return { stale, unexplained };
}
