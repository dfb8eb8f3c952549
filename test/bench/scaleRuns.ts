import { REPO_ROOT, startPortal, type Portal } from '@throughline/demo';
import { freePort, waitFor } from '@throughline/local-stack';
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { plainApp, withFiles } from './apps';
import { Backend } from './Backend';
import type { Usage } from './scale/backend';
import { copyApp } from './scale/copies';
import { ReplayServer } from './scale/ReplayServer';
import { withStack, type Stack } from './Stack';

const MODEL = 'model-scale';
const STAGES = ['dev', 'test', 'prod'];
const LONG = { timeoutMs: 600_000 };
/** Longer than any wait that the backend puts before work. */
const REST_MS = 2_500;

const SETTINGS = {
  sources: { pollInterval: { days: 1 } },
  pipelines: {
    observed: null,
    default: {
      stages: STAGES.map((name, index) => ({
        name,
        cluster: 'local',
        namespace: `{{ app }}-${name}`,
        namespaceAccess: 'unclaimed',
        ...(index > 0 && { after: [STAGES[index - 1]] }),
      })),
    },
  },
};

type Cost = Omit<Usage, 'heapMiB'>;

export interface ScaleFigures {
  /** With no baselines, so that every stage is checked. */
  startAfterUpgrade: Cost;
  start: Cost;
  newList: Cost;
  heapMiB: number;
  /** Beyond the heap of a backend with one app. */
  stageHeapKiB: number;
}

/** One app is really rolled out to three stages. The others are copies of its rows and objects, behind a stand-in for the API server. */
export function scaleRuns(apps = 10_000): Promise<ScaleFigures> {
  return withStack(async stack => {
    const backend = new Backend(stack);
    const healthy = () =>
      backend.withDatabase(database =>
        database
          .prepare(`select count(*) from running where state = 'healthy'`)
          .pluck()
          .get(),
      );
    let oneApp: number;
    try {
      await backend.start({
        ...SETTINGS,
        sources: { pollInterval: { seconds: 2 } },
      });
      await stack.kube.createNamespaces(
        STAGES.slice(1).map(stage => `${MODEL}-${stage}`),
      );
      await backend.register(withFiles([MODEL], plainApp));
      await backend.release([MODEL]);
      await waitFor(
        'the model to run in each stage',
        () => healthy() === STAGES.length,
        LONG,
      );
      await backend.quiet();
      oneApp = (await backend.report()).memory.heapUsed / 2 ** 20;
    } finally {
      await backend.stop();
    }

    const copies = backend.withDatabase(database =>
      copyApp(database, MODEL, apps),
    );
    const server = new ReplayServer(stack.kube, MODEL, copies);
    const url = await server.start();
    const started = async <T>(
      use: (portal: Portal, usage: Usage) => Promise<T>,
    ) => {
      const portal = await startOn(stack, url);
      try {
        await waitFor('a watch', () => server.watching > 0, LONG);
        return await use(portal, await untilAtRest(portal));
      } finally {
        await portal.process.stop();
      }
    };
    try {
      const first = await started(async (_, usage) => usage);
      const figures = await started(async (portal, usage) => {
        const { heapMiB } = await ask(portal, 'SIGUSR2');
        const before = await ask(portal, 'SIGURG');
        const { watching } = server;
        server.expireWatches();
        await waitFor('the new lists', () => server.watching >= watching, LONG);
        return {
          startAfterUpgrade: costOf(first),
          start: costOf(usage),
          newList: costOf(await untilAtRest(portal), before),
          heapMiB: Math.round(heapMiB),
          stageHeapKiB: Number(
            (((heapMiB - oneApp) * 1024) / (apps * STAGES.length)).toFixed(1),
          ),
        };
      });
      if (server.writes.length > 0 || healthy() !== apps * STAGES.length)
        throw new Error(
          `The copies were not taken as they are: ${healthy()} stages are healthy, and the first write was ${server.writes[0]}.`,
        );
      return figures;
    } finally {
      server.stop();
    }
  });
}

async function startOn({ dir }: Stack, url: string): Promise<Portal> {
  const token = randomBytes(16).toString('hex');
  const cluster = {
    name: 'local',
    url,
    authProvider: 'serviceAccount',
    serviceAccountToken: token,
  };
  return startPortal({
    dataDir: dir,
    nodeOptions: [],
    port: await freePort(),
    token,
    entry: join(REPO_ROOT, 'test/bench/scale/backend.ts'),
    config: {
      catalog: {
        processingInterval: { days: 1 },
        locations: [
          { type: 'file', target: join(dir, 'apps/catalog-info.yaml') },
        ],
      },
      kubernetes: {
        clusterLocatorMethods: [{ type: 'config', clusters: [cluster] }],
      },
      throughline: { allowedSources: [`file:${dir}`], ...SETTINGS },
    },
  });
}

/** What it had used when it came to rest. At rest it still asks the database for work, a few times a second. */
async function untilAtRest(portal: Portal): Promise<Usage> {
  let before = await ask(portal, 'SIGURG');
  for (;;) {
    await sleep(REST_MS);
    const after = await ask(portal, 'SIGURG');
    const { processorMs, queries } = costOf(after, before);
    if (processorMs < REST_MS / 20 && queries < 60) return before;
    before = after;
  }
}

function ask(portal: Portal, signal: NodeJS.Signals): Promise<Usage> {
  const file = process.env.THROUGHLINE_BENCH_REPORT!;
  rmSync(file, { force: true });
  process.kill(portal.process.pid, signal);
  return waitFor(
    'a report',
    () => JSON.parse(readFileSync(file, 'utf8')),
    LONG,
  );
}

function costOf(
  after: Cost,
  before: Cost = { processorMs: 0, queries: 0 },
): Cost {
  return {
    processorMs: Math.round(after.processorMs - before.processorMs),
    queries: after.queries - before.queries,
  };
}
