import type { ThroughlineClient } from '@throughline/backstage-plugin-common';
import { REPO_ROOT, startPortal, type Portal } from '@throughline/demo';
import { freePort, waitFor } from '@throughline/local-stack';
import Database from 'better-sqlite3';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { clientOf } from '../rig/clientOf';
import { plainApp, withFiles } from './apps';
import { Backend } from './Backend';
import { compare, tell } from './figures';
import { untilMachineIsQuiet, withStack, type Stack } from './Stack';

const MODEL = 'fleet-model';
const STAGES = ['dev', 'staging', 'prod'];
const SMALL = 100;
const WARM_UPS = 50;
const RUNS = 201;
const OTHER_RUNS = 21;
/** All that the user may read of the small fleet, so that both pages are as long. */
const PAGE = SMALL / 10;
const FAILED_EVERY = 50;

type Request = (api: ThroughlineClient, size: number) => Promise<void>;

/** A page of the large fleet against one of 100 apps, for a user who may read a tenth of each. */
export function fleetRatio(large = 10_000): Promise<number> {
  return withStack(async stack => {
    const model = await deployModel(stack);
    const portals: Portal[] = [];
    try {
      const fleets: Array<{ size: number; api: ThroughlineClient }> = [];
      for (const size of [large, SMALL]) {
        const portal = await serveCopies(stack, model, size);
        portals.push(portal);
        fleets.push({ size, api: await signIn(portal) });
      }
      const measure = async (what: string, runs: number, request: Request) => {
        const sides = fleets.map(({ size, api }) => {
          const time = async () => {
            const started = performance.now();
            await request(api, size);
            return performance.now() - started;
          };
          return [`${size.toLocaleString('en')} apps`, time] as const;
        });
        for (let run = 0; run < Math.min(runs, WARM_UPS); run++)
          for (const [, time] of sides) await time();
        await untilMachineIsQuiet();
        const ratio = await compare(what, runs, Object.fromEntries(sides));
        tell(`${what}: ratio ${ratio.toFixed(2)}`);
        return ratio;
      };

      const ratio = await measure(
        'A page of the fleet',
        RUNS,
        async (api, size) => {
          const { items, total } = await api.listApps({ limit: PAGE });
          const stages = items.flatMap(item => item.stages ?? []);
          expectCount('apps', total, size / 10);
          expectCount('stages', stages.length, PAGE * STAGES.length);
        },
      );
      await measure('A page of failed apps', OTHER_RUNS, async (api, size) => {
        const limit = SMALL / FAILED_EVERY;
        const { total } = await api.listApps({ state: 'failed', limit });
        expectCount('failed apps', total, size / FAILED_EVERY);
      });
      await measure("The fleet's counts", OTHER_RUNS, async (api, size) =>
        expectCount('apps', (await api.getFleet()).apps, size / 10),
      );
      return ratio;
    } finally {
      await Promise.all(portals.map(portal => portal.process.stop()));
    }
  });
}

function expectCount(what: string, found: number, expected: number) {
  if (found !== expected)
    throw new Error(`The fleet has ${found} ${what}, not ${expected}.`);
}

/** Takes one app through the stages, and gives the stopped backend, whose database has its rows. */
async function deployModel(stack: Stack): Promise<Backend> {
  const stages = STAGES.map((name, at) => ({
    name,
    cluster: 'local',
    namespace: `{{ app }}-${name}`,
    namespaceAccess: 'unclaimed',
    after: STAGES.slice(Math.max(at - 1, 0), at),
  }));
  const backend = await new Backend(stack).start({
    pipelines: { default: { stages }, observed: null },
  });
  try {
    await backend.register(withFiles([MODEL], plainApp));
    await stack.kube.createNamespaces(
      STAGES.slice(1).map(name => `${MODEL}-${name}`),
    );
    await backend.api.createRelease(MODEL, {
      images: { api: 'registry.example.com/api:1' },
    });
    await waitFor(
      `${MODEL} to run in each stage`,
      async () => {
        const [app] = (await backend.api.listApps({ state: 'settled' })).items;
        return (
          app?.stages?.filter(({ health }) => health?.state === 'healthy')
            .length === STAGES.length
        );
      },
      { timeoutMs: 90_000 },
    );
    await backend.quiet();
  } finally {
    await backend.stop();
  }
  return backend;
}

/** A replica that only serves the API, on a database of its own with so many copies of the model. */
async function serveCopies(
  stack: Stack,
  model: Backend,
  size: number,
): Promise<Portal> {
  const dataDir = join(stack.dir, `fleet-${size}`);
  const file = join(dataDir, 'database/throughline.sqlite');
  mkdirSync(join(dataDir, 'database'), { recursive: true });
  model.withDatabase(database => database.prepare('vacuum into ?').run(file));
  copyModel(file, size);
  const config = parse(
    readFileSync(join(stack.dir, 'app-config.yaml'), 'utf8'),
  );
  return startPortal({
    dataDir,
    port: await freePort(),
    token: randomBytes(16).toString('hex'),
    entry: join(REPO_ROOT, 'test/bench/fleetBackend.ts'),
    config: {
      ...config,
      throughline: { ...config.throughline, loop: { enabled: false } },
    },
  });
}

/** The model and its copies make `size` apps. The guest owns each tenth copy. */
function copyModel(file: string, size: number) {
  const name = `printf('app-%05d', n)`;
  const owner = `iif(n % 10 = 0, 'user:default/guest', 'group:default/team-' || (n % 10))`;
  const changes = {
    apps: `name = ${name}, owner = ${owner}, entity = json_set(replace(entity, '${MODEL}', ${name}), '$.owner', ${owner})`,
    releases: `app = ${name}`,
    rollouts: `app = ${name}, id = id || '-' || n, trace_id = lower(hex(randomblob(16))),
      state = iif(stage = 'prod' and n % ${FAILED_EVERY} = 0, 'Failed', state)`,
    stages: `app = ${name}, rollout_id = rollout_id || '-' || n`,
    running: `app = ${name}`,
  };
  const database = new Database(file);
  try {
    database.exec(`
      pragma synchronous = off;
      create temp table numbers as with recursive up(n) as (select 0 union all select n + 1 from up where n < ${size - 2}) select n from up;
    `);
    for (const [table, change] of Object.entries(changes))
      database.exec(`
        create temp table copies as select n, ${table}.* from numbers, ${table};
        update copies set ${change};
        alter table copies drop column n;
        insert into ${table} select * from copies;
        drop table copies;
      `);
  } finally {
    database.close();
  }
}

async function signIn({ url }: Portal) {
  const reply = await fetch(`${url}/api/auth/guest/refresh`);
  if (!reply.ok)
    throw new Error(`The guest cannot sign in: ${await reply.text()}`);
  return clientOf(() => url, (await reply.json()).backstageIdentity.token);
}
