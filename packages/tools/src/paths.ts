import { globSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** The absolute path of something in the checkout. */
export const inRepo = (...parts: string[]): string =>
  // eslint-disable-next-line no-restricted-syntax -- These tools only ever run from the checkout.
  resolve(__dirname, '../../..', ...parts);

export const readRepoFile = (path: string): string =>
  readFileSync(inRepo(path), 'utf8');

export interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  main: string;
  bin?: Record<string, string>;
  files: string[];
  exports?: Record<string, string>;
}

export interface PublicPackage {
  /** Relative to the checkout. */
  dir: string;
  manifest: Manifest;
}

export function publicPackages(): PublicPackage[] {
  return globSync('{packages,plugins}/*/package.json', { cwd: inRepo() })
    .sort()
    .map(path => ({
      dir: dirname(path),
      manifest: JSON.parse(readRepoFile(path)) as Manifest,
    }))
    .filter(({ manifest }) => !manifest.private);
}
