import type { Entity } from '@backstage/catalog-model';
import { mockApis, renderInTestApp } from '@backstage/frontend-test-utils';
import {
  EntityProvider,
  entityRouteRef,
} from '@backstage/plugin-catalog-react';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { signalApiRef, type SignalApi } from '@backstage/plugin-signals-react';
import {
  screen,
  within,
  type BoundFunctions,
  type queries,
} from '@testing-library/react';
import { ANNOTATION_SOURCE } from '@throughline/backstage-plugin-common';
import { SWRConfig } from 'swr';
import {
  throughlineApiRef,
  type ThroughlineApi,
} from '../api/throughlineApiRef';
import { rootRouteRef } from '../routes';
import { DeploymentsTab } from '../tab/DeploymentsTab';

export interface TabOptions {
  annotations?: Record<string, string>;
  /** Each as `permission resource`. */
  denied?: string[];
  search?: string;
  signals?: SignalApi;
}

export function anEntity(
  annotations: Record<string, string> = {
    [ANNOTATION_SOURCE]: 'dir:.throughline',
  },
): Entity {
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'Component',
    metadata: { name: 'shop', annotations },
    relations: [{ type: 'ownedBy', targetRef: 'group:default/payments' }],
  };
}

export function renderTab(
  api: Partial<ThroughlineApi>,
  options?: TabOptions,
): void {
  renderWith(api, <DeploymentsTab />, options);
}

export function renderWith(
  api: Partial<ThroughlineApi>,
  content: JSX.Element,
  { annotations, denied = [], search = '', signals }: TabOptions = {},
): void {
  const permissions = mockApis.permission({
    authorize: ({ permission, resourceRef }) =>
      denied.includes(`${permission.name} ${resourceRef}`)
        ? AuthorizeResult.DENY
        : AuthorizeResult.ALLOW,
  });
  renderInTestApp(
    <SWRConfig value={{ provider: () => new Map() }}>
      <EntityProvider entity={anEntity(annotations)}>{content}</EntityProvider>
    </SWRConfig>,
    {
      apis: [
        [throughlineApiRef, api],
        permissions,
        ...(signals ? [[signalApiRef, signals] as const] : []),
      ],
      initialRouteEntries: [`/${search}`],
      mountedRoutes: {
        '/catalog/:namespace/:kind/:name': entityRouteRef,
        '/throughline': rootRouteRef,
      },
    },
  );
}

export async function findStage(
  name: string,
): Promise<BoundFunctions<typeof queries>> {
  return within(await screen.findByRole('article', { name }));
}

export async function findRegion(
  name: string,
): Promise<BoundFunctions<typeof queries>> {
  return within(await screen.findByRole('region', { name }));
}
