import {
  EntityProvider,
  entityRouteRef,
} from '@backstage/plugin-catalog-react';
import { permissionApiRef } from '@backstage/plugin-permission-react';
import {
  mockApis,
  renderInTestApp,
  TestApiProvider,
} from '@backstage/test-utils';
import { screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { ThroughlineClient } from '@throughline/backstage-plugin-common';
import { Route, Routes } from 'react-router-dom';
import { SWRConfig } from 'swr';
import { FakeApi } from './__testUtils__/FakeApi';
import { anEntity, findRegion, findStage } from './__testUtils__/renderTab';
import { aRollout, aStage, at } from './__testUtils__/replies';
import { throughlineApiRef } from './api/throughlineApiRef';
import {
  EntityThroughlineCard,
  EntityThroughlineContent,
  ThroughlinePage,
  throughlinePlugin,
} from './legacy';

async function mount(content: JSX.Element, path = '/'): Promise<void> {
  const api = new FakeApi([
    aStage('dev', { rollout: aRollout('dev', 2, { createdAt: at(60) }) }),
    aStage('prod', { after: ['dev'], rollout: aRollout('prod', 1) }),
  ]);
  api.apps = [{ app: 'tickets', discovered: true }];
  await renderInTestApp(
    <TestApiProvider
      apis={[
        [throughlineApiRef, api],
        [permissionApiRef, mockApis.permission()],
      ]}
    >
      <SWRConfig value={{ provider: () => new Map() }}>
        <EntityProvider entity={anEntity()}>{content}</EntityProvider>
      </SWRConfig>
    </TestApiProvider>,
    {
      routeEntries: [path],
      mountedRoutes: { '/catalog/:namespace/:kind/:name': entityRouteRef },
    },
  );
}

describe('on the older frontend system', () => {
  it('the tab follows its links and views', async () => {
    await mount(<EntityThroughlineContent />);
    await findRegion('Release 2 in dev');
    await userEvent.click(
      (await findStage('prod')).getByRole('link', {
        name: 'Release 1 in prod',
      }),
    );
    await findRegion('Release 1 in prod');
    await userEvent.click(screen.getByRole('tab', { name: 'History' }));
    expect(
      await screen.findByRole('table', { name: 'Releases' }),
    ).toBeVisible();
  });

  it('the card links to the tab', async () => {
    await mount(<EntityThroughlineCard />);
    expect(
      await screen.findByRole('link', { name: 'Release 1 in prod' }),
    ).toHaveAttribute(
      'href',
      '/catalog/default/component/shop/deployments?rollout=prod-1',
    );
  });

  it('the fleet page links to apps under the path that the portal gave it', async () => {
    await mount(
      <Routes>
        <Route path="/fleet/*" element={<ThroughlinePage />} />
      </Routes>,
      '/fleet',
    );
    expect(
      await screen.findByRole('link', { name: 'tickets' }),
    ).toHaveAttribute('href', '/fleet/apps/tickets');
  });

  it('the plugin brings its client', () => {
    const [factory] = throughlinePlugin.getApis();
    expect(factory.api).toBe(throughlineApiRef);
    expect(factory.factory({})).toBeInstanceOf(ThroughlineClient);
  });
});
