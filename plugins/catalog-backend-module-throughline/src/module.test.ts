import {
  createBackendModule,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { mockServices, startTestBackend } from '@backstage/backend-test-utils';
import { CatalogClient } from '@backstage/catalog-client';
import type { AlphaEntity } from '@backstage/catalog-model/alpha';
import catalogPlugin from '@backstage/plugin-catalog-backend';
import {
  catalogProcessingExtensionPoint,
  type EntityProviderConnection,
} from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { CATALOG_TOPIC } from '@throughline/backstage-plugin-common';
import { setTimeout as sleep } from 'node:timers/promises';
import throughlineModule from '.';

describe('in the real catalog backend', () => {
  it('a bad annotation shows on an entity that still appears, changes and heals, and each change is told', async () => {
    let connected: (connection: EntityProviderConnection) => void;
    const connection = new Promise<EntityProviderConnection>(resolve => {
      connected = resolve;
    });
    const provider = createBackendModule({
      pluginId: 'catalog',
      moduleId: 'test-provider',
      register: env =>
        env.registerInit({
          deps: { point: catalogProcessingExtensionPoint },
          init: async ({ point }) =>
            point.addEntityProvider({
              getProviderName: () => 'test',
              connect: async given => connected(given),
            }),
        }),
    });
    const events = mockServices.events.mock();
    const told = () =>
      events.publish.mock.calls.flatMap(([{ topic, eventPayload }]) =>
        topic === CATALOG_TOPIC
          ? (eventPayload as { apps: string[] }).apps
          : [],
      );
    const { server } = await startTestBackend({
      features: [
        catalogPlugin,
        throughlineModule,
        provider,
        createServiceFactory({
          service: eventsServiceRef,
          deps: {},
          factory: () => events,
        }),
      ],
    });
    const catalog = new CatalogClient({
      discoveryApi: {
        getBaseUrl: async () => `http://localhost:${server.port()}/api/catalog`,
      },
    });

    async function provide(source: string): Promise<AlphaEntity> {
      const toldBefore = told().length;
      const location = 'url:https://example.com/catalog-info.yaml';
      const entity = {
        apiVersion: 'backstage.io/v1alpha1',
        kind: 'Component',
        metadata: {
          name: 'shop',
          description: source,
          annotations: {
            'backstage.io/managed-by-location': location,
            'backstage.io/managed-by-origin-location': location,
            'throughline.dev/source': source,
          },
        },
        spec: { type: 'service', lifecycle: 'production', owner: 'payments' },
      };
      await (
        await connection
      ).applyMutation({ type: 'full', entities: [{ entity }] });
      for (;;) {
        const found = await catalog.getEntityByRef('component:default/shop');
        if (
          found?.metadata.description === source &&
          told().length > toldBefore
        )
          return found;
        await sleep(50);
      }
    }
    // The stock entity page shows only items of this type and level that have an error.
    const shown = (text: string) => [
      {
        type: 'backstage.io/catalog-processing',
        level: 'error',
        error: { message: expect.stringContaining(text) },
      },
    ];

    const first = await provide('.throughline');
    expect(first.status?.items).toMatchObject(shown('must use either'));
    expect(first.relations).toEqual([
      { type: 'ownedBy', targetRef: 'group:default/payments' },
    ]);
    expect((await provide('dir:../a')).status?.items).toMatchObject(
      shown('leaves its folder'),
    );
    expect((await provide('dir:.throughline')).status).toBeUndefined();
    expect(told()).toEqual(['shop', 'shop', 'shop']);
  }, 120_000);
});
