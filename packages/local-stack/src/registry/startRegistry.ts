import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unpackDebian } from '../install/unpackDebian';
import { freePort } from '../processes/freePort';
import { startProcess } from '../processes/startProcess';
import { waitFor } from '../processes/waitFor';
import { DEBIAN_PACKAGES } from '../realNode/programs';

export interface RegistryOptions {
  /** An existing folder for its settings, its log and its contents. */
  dir: string;
  /** Lines of `USER:BCRYPT_HASH`. With them, it asks for basic authentication. */
  htpasswd?: string;
  /** A URL that gets its notifications. */
  notify?: string;
  /** By default, any that is free. */
  port?: number;
}

export interface Registry {
  /** Such as `127.0.0.1:40123`. It speaks plain HTTP. */
  host: string;
  stop(): Promise<void>;
}

/** Starts Debian's build of the Distribution registry on loopback. It needs Debian, but not root. */
export async function startRegistry({
  dir,
  htpasswd,
  notify,
  port,
}: RegistryOptions): Promise<Registry> {
  const debian = await unpackDebian(DEBIAN_PACKAGES, {});
  const host = `127.0.0.1:${port ?? (await freePort())}`;
  const [settings, users] = ['registry.yaml', 'htpasswd'].map(name =>
    join(dir, name),
  );
  if (htpasswd) await writeFile(users, htpasswd);
  await writeFile(
    settings,
    JSON.stringify({
      version: '0.1',
      log: { level: 'warn' },
      http: { addr: host },
      storage: { filesystem: { rootdirectory: join(dir, 'registry') } },
      auth: htpasswd && { htpasswd: { realm: 'local', path: users } },
      notifications: notify && {
        endpoints: [
          {
            name: 'local',
            url: notify,
            timeout: '5s',
            threshold: 5,
            backoff: '1s',
          },
        ],
      },
    }),
  );
  const { stop } = await startProcess({
    name: 'the registry',
    command: join(debian, 'usr/bin/docker-registry'),
    args: ['serve', settings],
    env: {},
    logFile: join(dir, 'registry.log'),
  });
  await waitFor('the registry', async () => {
    await (await fetch(`http://${host}/v2/`)).text();
    return true;
  }).catch(async error => {
    await stop();
    throw error;
  });
  return { host, stop };
}
