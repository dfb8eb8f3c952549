/**
 * Throughline for portals on Backstage's older frontend system.
 *
 * @packageDocumentation
 */
import {
  createApiFactory,
  createComponentExtension,
  createPlugin,
  createRoutableExtension,
  discoveryApiRef,
  fetchApiRef,
} from '@backstage/core-plugin-api';
import { ThroughlineClient } from '@throughline/backstage-plugin-common';
import { throughlineApiRef } from './api/throughlineApiRef';
import { rootRouteRef } from './routes';

export { isThroughlineAvailable } from './isThroughlineAvailable';

export const throughlinePlugin = createPlugin({
  id: 'throughline',
  routes: { root: rootRouteRef },
  apis: [
    createApiFactory({
      api: throughlineApiRef,
      deps: { discoveryApi: discoveryApiRef, fetchApi: fetchApiRef },
      factory: deps => new ThroughlineClient(deps),
    }),
  ],
});

/** The fleet page. */
export const ThroughlinePage = throughlinePlugin.provide(
  createRoutableExtension({
    name: 'ThroughlinePage',
    mountPoint: rootRouteRef,
    component: async () =>
      (await import('./fleet/LegacyFleetPage')).LegacyFleetPage,
  }),
);

/** The Deployments tab. Links to it expect the path `/deployments`. */
export const EntityThroughlineContent = throughlinePlugin.provide(
  createComponentExtension({
    name: 'EntityThroughlineContent',
    component: {
      lazy: async () => (await import('./tab/DeploymentsTab')).DeploymentsTab,
    },
  }),
);

/** The overview card. It draws nothing for an entity that is no app. */
export const EntityThroughlineCard = throughlinePlugin.provide(
  createComponentExtension({
    name: 'EntityThroughlineCard',
    component: {
      lazy: async () => (await import('./overview/OverviewCard')).OverviewCard,
    },
  }),
);
