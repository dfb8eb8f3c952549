import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const BREAKING = '**Breaking:**';
const UPGRADE = '**To upgrade,**';
/** For what only looks like a break, such as a new pattern that takes all that the old one did. */
const NOT_BREAKING = '**Not breaking:**';

/** The paragraphs and list items that the next release's changelog will have, each on one line. */
export function readPendingNotes(root: string): string[] {
  return globSync('.changeset/*.md', { cwd: root }).flatMap(path => {
    const text = readFileSync(join(root, path), 'utf8');
    const [, packages, ...body] = text.split(/^---$/m);
    // A changeset that names no package reaches no changelog.
    if (!packages?.trim()) return [];
    return body
      .join('')
      .split(/^$|^ *- /m)
      .map(note => note.replace(/\s+/g, ' ').trim());
  });
}

/** Whether a note tells users of a change to the entry that has these names. */
export function explains(note: string, names: string[]): boolean {
  const mentionsIt = (text: string) =>
    names.every(name => text.includes(`\`${name}\``));
  if (note.startsWith(NOT_BREAKING)) return mentionsIt(note);
  // The upgrade step names what replaces the entry, and that has not broken.
  const [change, step] = note.split(UPGRADE);
  return note.startsWith(BREAKING) && Boolean(step) && mentionsIt(change);
}

/** A note that `explains` takes, for its author to fill in. */
export function noteToWrite(names: string[]): string {
  const entry = names.map(name => `\`${name}\``).reverse();
  return `${BREAKING} ${entry.join(' of ')} [what has changed]. ${UPGRADE} [what to do].`;
}

export const HOW_TO_EXPLAIN = [
  'Undo each change, unless users gain by it. To keep one, run npm run changeset, and write the paragraph shown below it in your own words, keeping what is bold or in backticks.',
  `If all that worked before still works, start the paragraph with ${NOT_BREAKING} and give the reason in place of the upgrade step.`,
].join('\n');
