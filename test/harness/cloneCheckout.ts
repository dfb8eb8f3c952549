import { buildFrontend, REPO_ROOT } from '@throughline/demo';
import { execFile } from 'node:child_process';
import { cpSync, globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { snapshotRepo } from './snapshotRepo';

const run = promisify(execFile);

/**
 * Clones the checkout from a local git URL. To save minutes, the clone gets the checkout's installed packages and built
 * frontend. `npm start` uses either only if it was made from the clone's own files.
 */
export async function cloneCheckout(dir: string) {
  await run('git', [
    'clone',
    '--quiet',
    snapshotRepo(`${dir}.git`, '.').url,
    dir,
  ]);
  await buildFrontend({ logFile: `${dir}-frontend-build.log` });
  cpSync(join(REPO_ROOT, 'packages/app/dist'), join(dir, 'packages/app/dist'), {
    recursive: true,
  });
  for (const path of globSync('{.,test,packages/*,plugins/*}/node_modules', {
    cwd: REPO_ROOT,
  })) {
    const copy = (flags: string) =>
      run('cp', [flags, join(REPO_ROOT, path), join(dir, path)], {
        maxBuffer: 2 ** 28,
      });
    // Hard links cannot cross file systems.
    await copy('-al').catch(() => {
      rmSync(join(dir, path), { recursive: true, force: true });
      return copy('-a');
    });
  }
  rmSync(join(dir, 'node_modules/.cache'), { recursive: true, force: true });
}
