import { inWaves } from './inWaves';

const wavesOf = (kinds: string[]) =>
  inWaves(
    kinds.map(text => {
      const [kind, apiVersion = 'v1'] = text.split('@');
      return { object: { apiVersion, kind, metadata: { name: 'shop' } } };
    }),
  ).map(wave => wave.map(({ object }) => object.kind).join(' '));

it.each([
  [
    ['ResourceQuota', 'ServiceAccount', 'ConfigMap', 'Service', 'Ingress@n/v1'],
    ['ResourceQuota', 'ServiceAccount ConfigMap Service', 'Ingress'],
  ],
  [
    ['ServiceAccount', 'Secret', 'Secret', 'ConfigMap'],
    ['ServiceAccount', 'Secret Secret', 'ConfigMap'],
  ],
  [
    ['ConfigMap', 'Service@knative/v1', 'Service@knative/v1'],
    ['ConfigMap', 'Service', 'Service'],
  ],
])('writes an object only after those that it may need: %j', (kinds, waves) => {
  expect(wavesOf(kinds)).toEqual(waves);
});

it('writes at most eight at once', () => {
  expect(wavesOf(Array(17).fill('ConfigMap'))).toHaveLength(3);
});
