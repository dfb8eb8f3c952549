import { settingsOf } from '../../../__testUtils__/pipelinesOf';
import { KubernetesError } from '../../../model/errors/KubernetesError';
import { awaitStatefulSet } from './awaitStatefulSet';
import { statefulSetKind } from './statefulSetKind';

const NOW = 60_000;
const object = {
  metadata: { name: 'db', uid: 'db', generation: 2 },
  spec: { template: { spec: { containers: [{ name: 'db', image: 'db:2' }] } } },
  status: {
    observedGeneration: 2,
    replicas: 1,
    currentRevision: 'old',
    updateRevision: 'new',
  },
};
const blocking = {
  metadata: {
    name: 'db-0',
    labels: { 'controller-revision-hash': 'bad' },
    creationTimestamp: new Date(1000).toISOString(),
    ownerReferences: [{ uid: 'db' }],
  },
};

function reportAfter(remove: () => Promise<boolean>) {
  const context: any = {
    rollout: {
      createdAt: NOW,
      target: { traits: { ownsObjects: true, promotable: true } },
    },
    now: NOW,
    settings: settingsOf(),
    confirm: async () => {},
    namespace: { cachedOfStage: async () => [blocking], delete: remove },
  };
  return awaitStatefulSet(
    context,
    { state: 'Running' } as any,
    { plan: {}, object, since: NOW } as any,
    statefulSetKind,
  );
}

it('asks for another turn only if a blocking pod changed before it could be deleted', async () => {
  const deleted = await reportAfter(async () => true);
  expect(deleted.step.removedPods).toEqual(['db-0']);
  expect(deleted.retry).toBeFalsy();

  const changed = await reportAfter(async () => {
    throw new KubernetesError(409, {});
  });
  expect(changed.retry).toBe(true);
});
