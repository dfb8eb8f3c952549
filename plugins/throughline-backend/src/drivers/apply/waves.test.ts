import { manifestWaves, workloadWaves } from './waves';

describe("a workload's objects", () => {
  it.each([
    [
      'ServiceAccount ConfigMap ConfigMap Deployment Service Service Ingress Ingress HorizontalPodAutoscaler PodDisruptionBudget',
      'ServiceAccount ConfigMap ConfigMap | Deployment | Service Service HorizontalPodAutoscaler PodDisruptionBudget | Ingress | Ingress',
    ],
    ['Deployment PodDisruptionBudget', 'Deployment | PodDisruptionBudget'],
    ['ConfigMap CronJob', 'ConfigMap | CronJob'],
  ])('writes nothing of %s beside what it names', (kinds, expected) => {
    const intents = kinds.split(' ').map(kind => ({ object: { kind } as any }));

    expect(
      workloadWaves(intents)
        .map(wave => wave.map(({ object }) => object.kind).join(' '))
        .join(' | '),
    ).toBe(expected);
  });
});

describe("a Manifests' objects", () => {
  const wavesOf = (kinds: string[]) =>
    manifestWaves(
      kinds.map(text => {
        const [kind, apiVersion = 'v1'] = text.split('@');
        return { object: { apiVersion, kind, metadata: { name: 'shop' } } };
      }),
    ).map(wave => wave.map(({ object }) => object.kind).join(' '));

  it.each([
    [
      [
        'ResourceQuota',
        'ServiceAccount',
        'ConfigMap',
        'Service',
        'Ingress@n/v1',
      ],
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
  ])(
    'writes an object only after those that it may need: %j',
    (kinds, waves) => {
      expect(wavesOf(kinds)).toEqual(waves);
    },
  );

  it('writes at most eight at once', () => {
    expect(wavesOf(Array(17).fill('ConfigMap'))).toHaveLength(3);
  });
});
