import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import type { Entity } from '@backstage/catalog-model';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { waitFor } from '@throughline/local-stack';
import { connect } from '../../database/connect';
import { CatalogApps } from './CatalogApps';
import { CatalogWatcher } from './CatalogWatcher';

jest.setTimeout(20_000);
const databases = TestDatabases.create({ ids: ['SQLITE_3'] });

function entityOf(name: string, owner = 'payments', more = {}): Entity {
  const annotations = { 'throughline.dev/source': 'dir:.', ...more };
  return {
    apiVersion: 'v1',
    kind: 'Component',
    metadata: { name, namespace: 'default', annotations },
    spec: { owner },
  };
}

/** The catalog is Backstage's own stand-in, and the times of duties are shared in memory, as PostgreSQL shares them. */
async function setUp({ hasModule = true } = {}) {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  let now = 1e12;
  const clock = { now: () => now };
  const times = new Map<string, number>();
  const state = { entities: [entityOf('shop'), entityOf('cart')], listings: 0 };
  const current = () => catalogServiceMock({ entities: state.entities });
  const replica = () => {
    const logger = mockServices.logger.mock();
    const apps = new CatalogApps({
      catalog: {
        getEntities(request: any) {
          if (!JSON.stringify(request.filter).includes('metadata.name'))
            state.listings++;
          return current().getEntities({ filter: request.filter });
        },
        getEntityFacets: (request: any) => current().getEntityFacets(request),
      },
      auth: mockServices.auth(),
      store,
      logger,
      clock,
      vouchedFor: async () => [],
    } as never);
    const duties = {
      take: async (name: string, at: number) => Boolean(times.set(name, at)),
      takenAt: async (name: string) => times.get(name),
    };
    return new CatalogWatcher({ apps, duties, clock, logger });
  };
  const watcher = replica();
  const poll = async (rounds = 1) => {
    for (let count = 0; count < rounds; count++) {
      now += 60_000;
      if (hasModule) await watcher.hear({ apps: [] });
      await watcher.poll();
    }
  };
  await poll(2);
  state.listings = 0;
  const stored = async (name: string) => (await store.apps.find(name))?.entity;
  return { store, state, watcher, replica, poll, stored };
}

it.each([
  [true, 0],
  [false, 5],
])(
  'with the module: %s, five polls of an unchanged catalog list it %i times, and load no app',
  async (hasModule, listings) => {
    const { store, state, poll } = await setUp({ hasModule });
    const loads = [
      jest.spyOn(store.apps, 'all'),
      jest.spyOn(store.apps, 'find'),
    ];
    await poll(5);
    expect(state.listings).toBe(listings);
    expect(loads.flatMap(({ mock }) => mock.calls as unknown[])).toEqual([]);
  },
);

it.each([true, false])(
  'with the module: %s, the next poll finds an addition, a new owner and a deletion that no event told of',
  async hasModule => {
    const { state, poll, stored } = await setUp({ hasModule });
    state.entities.push(entityOf('search'));
    await poll();
    expect(await stored('search')).toBeDefined();
    state.entities[0] = entityOf('shop', 'retail');
    await poll();
    expect((await stored('shop'))?.owner).toBe('group:default/retail');
    state.entities = [];
    await poll();
    expect(await stored('cart')).toMatchObject({ missing: true });
  },
);

const EDIT = { 'backstage.io/kubernetes-id': 'other' };

it('stores an edit before the next poll', async () => {
  const { state, watcher, stored } = await setUp();
  state.entities[0] = entityOf('shop', 'payments', EDIT);
  await watcher.hear({ apps: ['shop'] });
  await waitFor(
    'the edit',
    async () => (await stored('shop'))?.kubernetesId === 'other',
  );
  expect(state.listings).toBe(0);
});

it('finds an edit that another replica heard of before the catalog showed it', async () => {
  const { state, replica, poll, stored } = await setUp();
  const other = replica();
  await other.hear({ apps: ['shop'] });
  other.stop();
  await poll();
  state.entities[0] = entityOf('shop', 'payments', EDIT);
  await poll();
  expect((await stored('shop'))?.kubernetesId).toBe('other');
});

it('finds within ten minutes an edit that neither an event nor the tally shows', async () => {
  const { state, poll, stored } = await setUp();
  state.entities[0] = entityOf('shop', 'payments', EDIT);
  await poll(10);
  expect((await stored('shop'))?.kubernetesId).toBe('other');
  expect(state.listings).toBe(1);
});

it('asks the catalog, and not its memory, about an app that was stored otherwise', async () => {
  const { store, state, poll, stored } = await setUp();
  const shop = (await store.apps.find('shop'))!;
  state.entities[0] = entityOf('shop', 'payments', EDIT);
  await store.apps.update(shop, {
    entity: { ...shop.entity, kubernetesId: 'third' },
  });
  await poll();
  expect((await stored('shop'))?.kubernetesId).toBe('other');
  expect(state.listings).toBe(0);
});
