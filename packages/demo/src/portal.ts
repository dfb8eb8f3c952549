import {
  logTail,
  startProcess,
  waitFor,
  withRenderers,
  type ManagedProcess,
} from '@throughline/local-stack';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { REPO_ROOT } from './paths';

export interface PortalOptions {
  /** In place of those that make it start sooner. */
  nodeOptions?: string[];
  /** Holds the database, the generated settings and the log. */
  dataDir: string;
  /** A folder in it. Default: `database`. */
  database?: string;
  /** Takes the place of SQLite. Backends with the same prefix share their databases. */
  postgres?: { url: string; prefix: string };
  port: number;
  /** Lets the CLI in. */
  token: string;
  /** Merged over the checkout's app-config.yaml. */
  config: object;
  /** Read after that. */
  configFiles?: string[];
  /** The backend's source file. Default: the demo's. */
  entry?: string;
  signal?: AbortSignal;
}

export interface Portal {
  url: string;
  logFile: string;
  process: ManagedProcess;
}

/** Starts the Backstage backend from its source, and resolves once it serves. */
export async function startPortal(options: PortalOptions): Promise<Portal> {
  const {
    dataDir,
    port,
    token,
    postgres,
    entry = join(REPO_ROOT, 'packages/backend/src/index.ts'),
  } = options;
  const url = `http://127.0.0.1:${port}`;
  const server = {
    app: { baseUrl: url },
    backend: {
      baseUrl: url,
      listen: { port },
      database: postgres
        ? { client: 'pg', connection: postgres.url, prefix: postgres.prefix }
        : {
            connection: {
              directory: join(dataDir, options.database ?? 'database'),
            },
          },
      auth: {
        externalAccess: [
          { type: 'static', options: { token, subject: 'cli' } },
        ],
      },
    },
  };
  mkdirSync(join(dataDir, 'logs'), { recursive: true });
  const generated = Object.entries({
    'server-config.yaml': server,
    'app-config.yaml': options.config,
  }).map(([name, config]) => {
    // Backstage reads "${…}" as a variable, even in a folder's name.
    writeFileSync(
      join(dataDir, name),
      stringify(config).replaceAll('${', () => '$${'),
      { mode: 0o600 },
    );
    return join(dataDir, name);
  });

  const logFile = join(dataDir, 'logs/backend.log');
  const files = [
    join(REPO_ROOT, 'app-config.yaml'),
    ...generated,
    ...(options.configFiles ?? []),
  ];
  const backend = await startProcess({
    name: 'the backend',
    command: process.execPath,
    args: [
      '--no-node-snapshot',
      // Starting makes much short-lived garbage; with this room it is collected less often.
      ...(options.nodeOptions ?? [
        '--min-semi-space-size=64',
        '--max-semi-space-size=64',
      ]),
      '--require',
      join(REPO_ROOT, 'scripts/fromSource/backend.cjs'),
      entry,
      ...files.flatMap(file => ['--config', file]),
    ],
    // Guests can sign in only in development.
    env: {
      ...process.env,
      PATH: withRenderers(process.env.PATH),
      NODE_ENV: 'development',
      JEST_WORKER_ID: undefined,
      NO_COLOR: '1',
    },
    cwd: join(REPO_ROOT, 'packages/backend'),
    logFile,
  });

  const died = new AbortController();
  void backend.exited.then(() => died.abort());
  try {
    await waitFor(
      'the backend to be ready',
      async () => (await fetch(`${url}/.backstage/health/v1/readiness`)).ok,
      {
        timeoutMs: 180_000,
        signal: AbortSignal.any([
          died.signal,
          ...(options.signal ? [options.signal] : []),
        ]),
      },
    );
  } catch (error) {
    await backend.stop();
    options.signal?.throwIfAborted();
    throw new Error(
      `The backend did not start. The end of ${logFile}:\n${await logTail(logFile)}`,
      { cause: error },
    );
  }
  return { url, logFile, process: backend };
}
