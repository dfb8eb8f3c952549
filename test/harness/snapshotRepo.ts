import { REPO_ROOT } from '@throughline/demo';
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';

/** A bare repository at `dir`, whose one commit holds those paths of the checkout as they are now. */
export function snapshotRepo(dir: string, ...paths: string[]) {
  execFileSync('git', [
    'init',
    '--quiet',
    '--bare',
    '--initial-branch=main',
    dir,
  ]);
  const git = (...args: string[]) =>
    execFileSync(
      'git',
      [
        `--git-dir=${dir}`,
        `--work-tree=${REPO_ROOT}`,
        ...['-c', 'user.name=Test', '-c', 'user.email=test@example.com'],
        ...args,
      ],
      { cwd: REPO_ROOT, env: { PATH: process.env.PATH } },
    );
  git('add', '--', ...paths);
  git('commit', '--quiet', '--message', 'Snapshot');
  return { url: pathToFileURL(dir).href, git };
}
