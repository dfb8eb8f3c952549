import { KubernetesError } from '../../model/errors/KubernetesError';
import { WORKLOAD_KINDS } from '../../wiring/builtIn';
import { syncGate } from './syncGate';

it('lets the other pods through when one is refused, and then reports that one', async () => {
  const labels = { 'pod-template-hash': 'abc' };
  const held = ['refused', 'other'].map(name => ({
    metadata: { name, labels },
  }));
  const refusal = new KubernetesError(403, {});
  const letThrough = jest
    .fn()
    .mockResolvedValue(undefined)
    .mockRejectedValueOnce(refusal);
  const namespace = {
    readList: async () => ({ data: { abc: '' } }),
    readRevisions: async () => [
      {
        metadata: { name: 'api-abc', labels },
        spec: { template: { metadata: { labels } } },
      },
    ],
    letThrough,
  };
  const observer = {
    kinds: WORKLOAD_KINDS,
    workloadsIn: async () => ({ workloads: [] }),
  };
  await expect(
    syncGate(
      { observer } as any,
      { cluster: 'local', namespace: 'dev' },
      namespace as any,
      held as any,
    ),
  ).rejects.toBe(refusal);
  expect(letThrough.mock.calls).toEqual(held.map(pod => [pod]));
});
