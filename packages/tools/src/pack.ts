import { program } from 'commander';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { inRepo, publicPackages, type PublicPackage } from './paths';

const run = (cwd: string, command: string, ...args: string[]) =>
  promisify(execFile)(command, args, { cwd });
const backstage = (cwd: string, ...args: string[]) =>
  run(
    cwd,
    process.execPath,
    inRepo('node_modules/.bin/backstage-cli'),
    ...args,
  );

/** Backstage's prepack rewrites package.json in place, so it gets a copy: the checkout may be in use. */
async function packOne(
  { dir, manifest }: PublicPackage,
  out: string,
): Promise<string> {
  // The build of the whole repo gives a command no types, as it ignores that script's --role.
  if (manifest.bin) await run(inRepo(dir), 'npm', 'run', 'build');
  mkdirSync(inRepo('.local'), { recursive: true });
  const copy = mkdtempSync(inRepo('.local/pack-'));
  try {
    for (const name of ['package.json', 'README.md', ...manifest.files])
      cpSync(inRepo(dir, name), join(copy, name), { recursive: true });
    cpSync(inRepo('LICENSE'), join(copy, 'LICENSE'));
    await backstage(copy, 'package', 'prepack');
    const { stdout } = await run(
      copy,
      'npm',
      'pack',
      '--ignore-scripts',
      '--silent',
      '--pack-destination',
      out,
    );
    return join(out, stdout.trim().split('\n').at(-1) ?? '');
  } finally {
    rmSync(copy, { recursive: true });
    rmSync(inRepo(dir, 'dist'), { recursive: true });
  }
}

program
  .name('npm run pack --')
  .description('Builds a tarball of each public package.')
  .option('--out <folder>', 'where they go', 'dist')
  .action(async (options: { out: string }) => {
    const out = resolve(process.env.INIT_CWD ?? '.', options.out);
    mkdirSync(out, { recursive: true });
    await backstage(inRepo(), 'repo', 'build');
    for (const one of publicPackages()) console.log(await packOne(one, out));
  })
  .parseAsync();
