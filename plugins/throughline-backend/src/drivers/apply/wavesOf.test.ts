import { wavesOf } from './wavesOf';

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
    wavesOf(intents)
      .map(wave => wave.map(({ object }) => object.kind).join(' '))
      .join(' | '),
  ).toBe(expected);
});
