import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { PassThrough } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { targetWith } from '../../__testUtils__/pipelinesOf';
import { connect } from '../../database/connect';
import { Cluster } from '../../kubernetes/Cluster';
import { EMPTY_MEMORY } from '../../model/rollouts/memory';
import {
  rolloutOf,
  SNAPSHOT,
} from '../../reporting/telemetry/__testUtils__/rollouts';
import { StageBaselines } from './StageBaselines';

// The real tables on SQLite, and real watches. The API server is a stand-in that lists what each start is given.

jest.setTimeout(20_000);
const databases = TestDatabases.create({ ids: ['SQLITE_3'] });
const logger = mockServices.logger.mock();
const clusters: Cluster[] = [];
afterEach(() => Promise.all(clusters.splice(0).map(each => each.close())));

const rollout = {
  ...rolloutOf(1, { app: 'shop', release: 1 }).running,
  target: targetWith({}),
};
const place = { cluster: rollout.target.cluster, namespace: 'dev' };
const object = (
  name: string,
  resourceVersion = '1',
  spec: object = { replicas: 2 },
) => ({
  metadata: {
    ...{ name, namespace: 'dev', uid: name, resourceVersion },
    labels: {
      'throughline.dev/app': 'shop',
      'throughline.dev/stage': rollout.stage,
    },
  },
  spec,
});
const FOUND = { deployments: [object('api')] };
const groundsFor = (name: string) => ({
  ...place,
  kinds: ['Deployment' as const],
  objects: [{ ...place, kind: 'Deployment' as const, name }],
});

async function checkedOnce() {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  await store.apps.claim('shop', { ref: 'shop' } as any);
  await store.releases.insert({
    app: 'shop',
    id: 1,
    createdAt: 0,
    cause: 'source',
    snapshot: SNAPSHOT,
  });
  await store.rollouts.insert(rollout);
  await store.stages.assign(rollout, EMPTY_MEMORY);
  const record = (await store.stages.save((await store.stages.find(rollout))!, {
    busy: false,
  }))!;

  function start(items: Record<string, object[]> | Error, version = '1.0.0') {
    const client = {
      async json({ path }: any) {
        if (items instanceof Error) throw items;
        return {
          items: items[path.split('/').at(-1)] ?? [],
          metadata: { resourceVersion: '9' },
        };
      },
      async stream(_: unknown, signal: AbortSignal) {
        const events = new PassThrough();
        if (signal.aborted) events.end();
        signal.addEventListener('abort', () => events.end());
        return events;
      },
      async close() {},
    };
    const listener = { stageChanged() {}, clusterChanged() {} };
    const cluster = new Cluster(
      'local',
      client as any,
      listener,
      () => {},
      logger,
      60_000,
    );
    clusters.push(cluster);
    const open = { has: () => true, open: () => cluster } as any;
    const baselines = new StageBaselines(
      { store, logger, clusters: open },
      'drift',
      () => true,
      version,
    );
    const changed = async () =>
      (await baselines.sort(await baselines.stages())).changed.length;
    return { baselines, changed };
  }

  const { baselines, changed } = start(FOUND);
  expect(await changed()).toBe(1);
  await (await baselines.begin(record, groundsFor('api')))!();
  while (!(await baselines.stages())[0].baseline) await pause(20);
  return { store, record, start };
}

it('a start checks a stage only if its objects, its row or the backend differ', async () => {
  const { store, record, start } = await checkedOnce();
  const scaler = object('own', '3', { scaleTargetRef: { name: 'api' } });
  const starts = {
    same: start(FOUND),
    edited: start({ deployments: [object('api', '2')] }),
    deleted: start({}),
    added: start({ deployments: [object('api'), object('web')] }),
    autoscaled: start({ ...FOUND, horizontalpodautoscalers: [scaler] }),
    unreachable: start(new Error('no route')),
    upgraded: start(FOUND, '1.1.0'),
  };
  const spared: string[] = [];
  for (const [name, { changed }] of Object.entries(starts))
    if ((await changed()) === 0) spared.push(name);
  expect(spared).toEqual(['same']);

  await store.stages.save(record, {});
  expect(await start(FOUND).changed()).toBe(1);
});

it('a stage gets no baseline while one of its objects could change unseen', async () => {
  const { record, start } = await checkedOnce();
  expect(
    await start(FOUND).baselines.begin(record, groundsFor('unlabelled')),
  ).toBeUndefined();
});
