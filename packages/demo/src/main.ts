import {
  installRenderers,
  logTail,
  tryLock,
  withRenderers,
} from '@throughline/local-stack';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { choosePort, loadToken, writeEnvFile } from './address';
import { localCluster, ownCluster } from './demoCluster';
import { releaseAsCi } from './firstRelease';
import { buildFrontend } from './frontend';
import { EXISTING_REPO, startDemoGitea, withTemplates } from './gitea';
import { parseOptions, USAGE, type Options } from './options';
import { complain, say } from './output';
import { REPO_ROOT } from './paths';
import { startPortal } from './portal';
import { locationsWithShowcase, showcaseSettings } from './showcase/config';
import { addShowcaseRepo } from './showcase/repo';
import { runShowcase } from './showcase/runShowcase';
import { deployTickets, ticketsSeenIn } from './tickets';

/** Runs the demo until it is interrupted, and then stops all that it started, last first. */
export async function main(args: string[]): Promise<void> {
  let options: Options;
  try {
    options = parseOptions(args);
  } catch (error) {
    complain(error);
    complain(USAGE);
    process.exit(2);
  }

  const interrupted = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => interrupted.abort());
  const stops: Array<() => unknown> = [];
  let failed = false;
  try {
    await run(options, stops, interrupted.signal);
  } catch (error) {
    failed = !interrupted.signal.aborted;
    if (failed) complain(error);
  }
  interrupted.abort();
  if (stops.length > 1) say('Stopping');
  for (const stop of stops.reverse()) await stop();
  process.exit(failed ? 1 : 0);
}

async function run(
  options: Options,
  stops: Array<() => unknown>,
  signal: AbortSignal,
): Promise<void> {
  const { dataDir } = options;
  mkdirSync(join(dataDir, 'logs'), { recursive: true, mode: 0o700 });
  const lock = await tryLock(join(dataDir, 'lock'));
  if ('heldBy' in lock)
    throw new Error(
      `The demo already runs from ${dataDir}, as process ${lock.heldBy}. Stop it, or pass another --data-dir.`,
    );
  stops.push(lock.release);
  // Its presence says that the portal is ready.
  const envFile = join(dataDir, 'env');
  rmSync(envFile, { force: true });

  const cluster = options.kubeconfig
    ? await ownCluster(options.kubeconfig, stops)
    : await localCluster(dataDir, stops, signal);
  // All else works without it.
  const gitea = await startDemoGitea({
    dataDir,
    onProgress: say,
    signal,
  }).catch(error => {
    signal.throwIfAborted();
    complain(error);
    say(
      'Gitea did not start, so the templates and the example refunds are left out.',
    );
    return undefined;
  });
  if (gitea) stops.push(gitea.stop);
  const repoLocation =
    gitea &&
    cluster.local &&
    (await addShowcaseRepo(gitea).catch(error => {
      signal.throwIfAborted();
      complain(error);
      say('The example refunds is left out.');
      return undefined;
    }));
  await installRenderers({ onProgress: say, signal }).catch(error => {
    signal.throwIfAborted();
    complain(error);
    say(
      'Charts and overlays will render only if helm and kustomize are on PATH.',
    );
  });
  await buildFrontend({
    logFile: join(dataDir, 'logs/frontend-build.log'),
    onProgress: say,
    signal,
  });

  say('Starting the portal');
  const token = loadToken(dataDir);
  const configFiles = [join(REPO_ROOT, 'app-config.local.yaml')].filter(
    existsSync,
  );
  const portal = await startPortal({
    dataDir,
    database: cluster.database,
    token,
    signal,
    port: await choosePort(options.port),
    config: withTemplates(gitea, {
      ...(cluster.local && {
        catalog: {
          locations: [
            ...locationsWithShowcase(),
            ...(repoLocation ? [repoLocation] : []),
          ],
        },
      }),
      kubernetes: {
        clusterLocatorMethods: [
          {
            type: 'config',
            clusters: cluster.forPortal ? [cluster.forPortal] : [],
          },
        ],
      },
      throughline: {
        ...(cluster.local &&
          showcaseSettings(
            configFiles.map(file => readFileSync(file, 'utf8')),
          )),
        allowedSources: [`file:${realpathSync(join(REPO_ROOT, 'examples'))}`],
        clusters: cluster.forWrites,
        metrics: {
          providers: [
            { name: 'prometheus', type: 'prometheus', url: cluster.metricsUrl },
          ],
        },
      },
    }),
    configFiles,
  });
  stops.push(() => portal.process.stop());
  // A broken example is no reason to stop: the tab shows what is wrong with it.
  const report = (error: unknown) => signal.aborted || complain(error);
  const access = { url: portal.url, token };
  await Promise.all([
    releaseAsCi('shop', access, signal).catch(report),
    cluster.local &&
      deployTickets({
        ...cluster.local,
        kubeconfig: cluster.kubeconfig,
        afterStage: stage => ticketsSeenIn(stage, access, signal),
        signal,
      }).catch(report),
  ]);
  signal.throwIfAborted();

  writeEnvFile(envFile, {
    url: portal.url,
    token,
    kubeconfig: cluster.kubeconfig,
    path: withRenderers(cluster.local?.binDir),
    prometheusUrl: cluster.local && cluster.metricsUrl,
  });
  const short = (path: string) =>
    path.startsWith(REPO_ROOT) ? `./${relative(REPO_ROOT, path)}` : path;
  const templates = gitea
    ? `
  Templates         ${portal.url}/create (${EXISTING_REPO} is there to onboard)
  Gitea             ${gitea.url} (user ${gitea.username}, password ${gitea.password})`
    : '';
  say(`
Throughline is running: ${portal.url}/catalog/default/component/shop/deployments

  CLI and kubectl   . ${short(envFile)} && npx throughline status shop${templates}
  Logs              ${short(join(dataDir, 'logs'))}
  Ctrl-C stops everything; the next start keeps the history.
`);
  if (cluster.local)
    void runShowcase({
      ...access,
      ...cluster.local,
      kubeconfig: cluster.kubeconfig,
      gitea: repoLocation && gitea,
      signal,
    }).catch(report);

  await Promise.race([
    portal.process.exited,
    new Promise(done => signal.addEventListener('abort', done)),
  ]);
  if (!signal.aborted)
    throw new Error(
      `The backend has stopped. The end of ${portal.logFile}:\n${await logTail(portal.logFile)}`,
    );
}
