import { appPath, rolloutPath } from './appPath';
import type { Target } from './rollouts/types';

const ref = 'component:default/store';

it.each([
  [{ ref }, '/catalog/default/component/store/deployments'],
  [{ ref, missing: true }, '/throughline/apps/shop'],
  [{}, '/throughline/apps/shop'],
])('links an app with the entity %j to %s', (entity, path) => {
  expect(appPath({ name: 'shop', entity })).toBe(path);
});

it('links a rollout under the fleet page once its entity is gone', () => {
  const target = { entity: { ref }, entityMissing: true } as Target;
  expect(rolloutPath({ id: 'r1', app: 'shop', target })).toBe(
    '/throughline/apps/shop?rollout=r1',
  );
});
