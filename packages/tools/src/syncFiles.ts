import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findBreaks } from './contract/findBreaks';
import { Surface } from './contract/Surface';
import type { Generated } from './generatedFiles';

export interface SyncResult {
  /** The files that differed. */
  stale: string[];
  breaks: string[];
}

/** Compares what is under `root`, and with `write` updates it. A record of the contract is never overwritten by a break. */
export function syncFiles(
  root: string,
  { files, contract }: Generated,
  { write }: { write: boolean },
): SyncResult {
  const read = (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '';

  const wanted = { ...files };
  const breaks: string[] = [];
  for (const [path, surface] of Object.entries(contract)) {
    const found = findBreaks(Surface.parse(read(path)), surface);
    breaks.push(...found.map(text => `${path}: ${text}`));
    if (found.length === 0) wanted[path] = surface.toString();
  }

  const stale = Object.keys(wanted).filter(path => read(path) !== wanted[path]);
  for (const path of write ? stale : []) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), wanted[path]);
  }
  return { stale, breaks };
}
