import { join } from 'node:path';
import { inRepo, publicPackages } from '../paths';

export interface EntryPoint {
  /** What a consumer imports. */
  specifier: string;
  dir: string;
  /** Empty for a package's main entry. */
  subpath: string;
  /** What `tsc` has written for it. */
  declarations: string;
}

export function entryPoints(): EntryPoint[] {
  return publicPackages().flatMap(({ dir, manifest }) =>
    Object.entries(manifest.exports ?? { '.': manifest.main })
      .filter(([, source]) => source.endsWith('.ts'))
      .map(([path, source]) => ({
        specifier: join(manifest.name, path),
        dir,
        subpath: path.slice(2),
        declarations: inRepo('dist-types', dir, source.replace(/ts$/, 'd.ts')),
      })),
  );
}
