import { argoDestinationOf } from './argoDestinationOf';
import { argocdSettings } from './settings';

describe('settings', () => {
  it.each([
    { application: '{{ team }}' },
    { application: 'a/b' },
    { namespace: '{{ app }}' },
    { timeout: '0s' },
  ])('refuse %j', bad => {
    expect(argocdSettings.safeParse({ application: 'a', ...bad }).success).toBe(
      false,
    );
  });

  it('name the override for an app whose Application would have no valid name', () => {
    const settings = argocdSettings.parse({ application: '{{ owner }}' });
    expect(() =>
      argoDestinationOf(settings, {
        cluster: 'c',
        follows: false,
        app: 'shop',
        stage: 'dev',
        owner: 'group:default/a_b',
      }),
    ).toThrow(/"a_b".*throughline.apps.shop.stages.dev.argocd/);
  });
});
