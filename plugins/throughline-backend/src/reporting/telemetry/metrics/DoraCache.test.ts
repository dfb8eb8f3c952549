import { DAY_MS } from '../../dora/measure';
import { DoraCache } from './DoraCache';
import { doraSeries } from './doraSeries';

/** Each app has one success in prod. The store is a stand-in that notes whose history is read. */
function fleetOf(size: number) {
  const stamps = new Map(
    Array.from({ length: size }, (_, n) => [`app-${n}`, 'first']),
  );
  const state = { now: 2000, read: [] as string[] };
  const history = {
    stamps: async () => stamps,
    async of(apps: string[]) {
      state.read.push(...apps);
      return apps.map(app => ({
        app,
        sequence: 1,
        stage: 'prod',
        release: 1,
        state: 'Succeeded',
        traceId: app,
        createdAt: 0,
        releasedAt: 0,
        finishedAt: 1000,
        upstream: [],
      }));
    },
  };
  const cache = new DoraCache(
    { history } as any,
    { count: 100, ageMs: 90 * DAY_MS },
    () => state.now,
    console as any,
  );
  const readWhole = async () => {
    await cache.of([...stamps.keys()]);
    return cache.read();
  };
  return { cache, stamps, state, readWhole };
}

it('reads the history only of the apps that are asked for', async () => {
  const { cache, state } = fleetOf(200);
  await cache.of(['app-7']);
  await cache.of(['app-7']);
  expect(state.read).toEqual(['app-7']);
});

it('moves the window without reading every history, and finds a change that it was not told of', async () => {
  const { stamps, state, readWhole } = fleetOf(200);
  await readWhole();
  Object.assign(state, { now: 31 * DAY_MS, read: [] });
  stamps.set('app-150', 'second');

  const { apps } = await readWhole();

  expect(state.read).toHaveLength(51);
  expect(state.read).toContain('app-150');
  expect(apps.get('app-199')).toMatchObject({ stages: [{ deployments: 0 }] });
});

it('gives a series for each app up to the limit, and one for each stage past it', async () => {
  const reading = await fleetOf(30).readWhole();
  expect(doraSeries(reading, 30)).toHaveLength(30);
  expect(doraSeries(reading, 29)).toEqual([
    {
      labels: { stage: 'prod' },
      measures: expect.objectContaining({
        deploymentsPerDay: expect.closeTo(1),
        leadTimeSeconds: 1,
      }),
    },
  ]);
  expect(doraSeries({ ...reading, isWhole: false }, 30)).toEqual([]);
});
