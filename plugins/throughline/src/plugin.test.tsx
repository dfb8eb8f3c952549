import { renderTestApp } from '@backstage/frontend-test-utils';
import { createTestEntityPage } from '@backstage/plugin-catalog-react/testUtils';
import { screen } from '@testing-library/react';
import { anEntity } from './__testUtils__/renderTab';
import throughlinePlugin from './index';

function mountOn(kind: string): void {
  renderTestApp({
    features: [throughlinePlugin],
    extensions: [createTestEntityPage({ entity: { ...anEntity({}), kind } })],
  });
}

describe('the plugin', () => {
  // The test app's own sidebar has styles that jsdom cannot parse, and warns of each.
  beforeAll(() => jest.spyOn(console, 'warn').mockImplementation(() => {}));
  afterAll(() => jest.restoreAllMocks());

  it.each(['Component', 'System'])('adds its tab to a %s', async kind => {
    mountOn(kind);
    expect(
      await screen.findByText('Deploy shop with Throughline'),
    ).toBeVisible();
  });

  // A portal's config names extensions by these ids.
  it.each([
    'api:throughline',
    'entity-card:throughline/overview',
    'entity-content:throughline/deployments',
    'page:throughline',
  ] as const)('has the extension %s', id => {
    expect(throughlinePlugin.getExtension(id)).toBeDefined();
  });

  it('adds no tab to an entity that cannot be an app', async () => {
    mountOn('Group');
    expect(await screen.findByTestId('empty-entity-page')).toBeInTheDocument();
  });
});
