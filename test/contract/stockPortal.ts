import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { userEnv } from '../harness/userShell';

/** Holds the app's other packages still, whatever is published later. Without it, a passing run writes a new one. */
const LOCK = join(__dirname, 'stock-yarn.lock.gz');

export function keepLockOf(portal: string) {
  if (existsSync(LOCK)) return;
  const entries = readFileSync(join(portal, 'yarn.lock'), 'utf8').split('\n\n');
  const others = entries.filter(entry => !entry.includes('@throughline/'));
  writeFileSync(
    LOCK,
    gzipSync(`${others.join('\n\n').trimEnd()}\n`, { level: 9 }),
  );
}

/** Runs Backstage's own generator in `dir`. Gives the app's folder, and the environment of someone who has Node, Yarn and kubectl. */
export async function createStockPortal(dir: string) {
  const bin = join(dir, 'bin');
  mkdirSync(bin, { recursive: true });
  for (const [name, target] of Object.entries({
    node: process.execPath,
    yarn: require.resolve('@yarnpkg/cli-dist/bin/yarn.js'),
    kubectl: join(process.env.THROUGHLINE_TEST_BIN!, 'kubectl'),
  }))
    symlinkSync(target, join(bin, name));

  const user = userEnv();
  const run = promisify(execFile);
  const registry = await run('npm', ['config', 'get', 'registry'], {
    env: user,
  });
  const env = {
    ...user,
    PATH: [bin, user.PATH].join(delimiter),
    YARN_NPM_REGISTRY_SERVER: registry.stdout.trim().replace(/\/$/, ''),
    YARN_PLUGINS: join(__dirname, 'lowestBackstage.cjs'),
    YARN_ENABLE_TELEMETRY: '0',
    YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
    YARN_ENABLE_SCRIPTS: '0',
  };

  const portal = join(dir, 'portal');
  await run(
    process.execPath,
    [
      require.resolve('@backstage/create-app/bin/backstage-create-app'),
      '--path',
      portal,
      '--skip-install',
    ],
    { cwd: dir, env: { ...env, BACKSTAGE_APP_NAME: 'stock' } },
  );

  // This version comes compiled, so the test needs no compiler.
  const file = join(portal, 'package.json');
  const manifest = JSON.parse(readFileSync(file, 'utf8'));
  manifest.resolutions['better-sqlite3'] = '^13.2.0';
  writeFileSync(file, JSON.stringify(manifest, null, 2));
  if (existsSync(LOCK))
    writeFileSync(join(portal, 'yarn.lock'), gunzipSync(readFileSync(LOCK)));
  return { portal, env };
}
