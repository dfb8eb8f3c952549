import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { REPO_ROOT } from '../paths';

export const SHOWCASE = join(REPO_ROOT, 'examples/showcase');

/** The showcase's part of `throughline` in the portal's settings. `ownConfig` is the text of the user's files, which are read after it. */
export function showcaseSettings(ownConfig: string[]): object {
  // Backstage's own reader knows no merge keys.
  const { gitReports, ...settings } = parse(
    readFileSync(join(SHOWCASE, 'app-config.yaml'), 'utf8'),
    {
      merge: true,
    },
  ).throughline;
  // Whoever allows repos of their own has not asked for statuses and comments there.
  const hasOwnRepos = ownConfig.some(
    text => parse(text)?.throughline?.allowedSources,
  );
  return hasOwnRepos ? settings : { ...settings, gitReports };
}

/** app-config.yaml's catalog locations and the showcase's, since a later list replaces an earlier one. */
export function locationsWithShowcase(): object[] {
  const { catalog } = parse(
    readFileSync(join(REPO_ROOT, 'app-config.yaml'), 'utf8'),
  );
  return [
    ...catalog.locations,
    { type: 'file', target: join(SHOWCASE, 'catalog.yaml') },
  ];
}

/** Stands in for a cluster that is down. It hangs up on each caller, and holds its port so that no other server gets the calls. */
export async function startUnreachableCluster(
  dataDir: string,
): Promise<{ cluster: object; stop(): void }> {
  const server = createServer(socket => socket.resetAndDestroy()).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const name = 'stores';
  // Not one of the Kubernetes plugin's clusters, whose tab would report it for every app.
  const kubeconfig = join(dataDir, 'stores-kubeconfig');
  writeFileSync(
    kubeconfig,
    stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: `https://127.0.0.1:${port}` } }],
      users: [{ name, user: { token: 'unused' } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  return { cluster: { name, kubeconfig }, stop: () => void server.close() };
}
