import type { Manifest } from '@throughline/backstage-plugin-spec';
import { KubernetesError } from '../../model/errors/KubernetesError';
import type { DriverStep } from '../../model/rollouts/types';
import { judgeDeployment } from '../../workloads/kinds/deployment/judgeDeployment';
import { applyWorkload } from './applyWorkload';

jest.mock('../../workloads/kinds/deployment/judgeDeployment');
jest.mock('../../engine/hosts/rolloutHosts');

const labels = {
  'throughline.dev/app': 'shop',
  'throughline.dev/stage': 'dev',
};
const object = (kind: string, name: string, spec: object) =>
  ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace: 'ns', labels },
    spec,
  }) as Manifest;
const ingress = (name: string) =>
  object('Ingress', name, {
    rules: [{ host: 'shop.io', http: { paths: [{ path: '/' }] } }],
  });

/**
 * A rollout that renames `old` to `new`, in a stand-in for a namespace. With `webhook`, that refuses an overlap in
 * ingress-nginx's words, and once more after the deletion.
 */
function rename({ webhook = true, invalid = false, stale = 'old' } = {}) {
  const live = new Map([['Ingress old', ingress('old')]]);
  const writes: string[] = [];
  let lag = 1;
  const get = async (kind: string, name: string) => live.get(`${kind} ${name}`);
  const namespace = {
    get,
    cached: get,
    cachedOfStage: async () => [],
    async apply(kind: string, wanted: Manifest) {
      const key = `${kind} ${wanted.metadata.name}`;
      if (
        key === 'Ingress new' &&
        webhook &&
        (live.has('Ingress old') || lag-- > 0)
      )
        throw new KubernetesError(400, {
          message:
            'admission webhook denied the request: host "shop.io" and path "/" is already defined in ingress ns/old',
        });
      if (key === 'Ingress new' && invalid)
        throw new KubernetesError(400, { message: 'invalid annotation' });
      live.set(key, wanted);
      writes.push(`write ${key}`);
      return wanted;
    },
    async delete(kind: string, name: string) {
      live.delete(`${kind} ${name}`);
      writes.push(`delete ${kind} ${name}`);
    },
  };
  const objects = [
    object('Deployment', 'new', { template: { metadata: {} } }),
    ingress('new'),
  ];
  const context: any = {
    namespace,
    now: 0,
    confirm: async () => {},
    services: { settings: { rollouts: {} } },
    rollout: {
      app: 'shop',
      stage: 'dev',
      id: 'r2',
      release: 2,
      traceId: 'a'.repeat(32),
      spanId: 'b'.repeat(16),
      root: { kind: 'rollout', children: [] },
      plan: {
        workloads: [{ name: 'new', objects, certificates: [] }],
        stale: [{ kind: 'Ingress', namespace: 'ns', name: stale }],
      },
    },
  };
  let step = { kind: 'apply', workload: 'new', state: 'Running' } as DriverStep;
  async function turn(pods: 'waiting' | 'done') {
    jest
      .mocked(judgeDeployment)
      .mockReturnValue({ outcome: pods, reason: '' } as any);
    step = (await applyWorkload(context, step)).step as DriverStep;
    return step.state;
  }
  return { writes, turn, context };
}

it.each([
  [true, ['delete Ingress old', 'write Ingress new']],
  [false, ['write Ingress new']],
])(
  'with a webhook: %s, the old Ingress serves until the new pods are ready',
  async (webhook, swap) => {
    const { writes, turn } = rename({ webhook });
    expect(await turn('waiting')).toBe('Running');
    expect(writes.splice(0)).toEqual(['write Deployment new']);
    expect(await turn('done')).toBe('Succeeded');
    expect(writes).toEqual(swap);
  },
);

it('puts the old Ingress back if the new one is refused for something else', async () => {
  const { writes, turn } = rename({ invalid: true });
  await expect(turn('done')).rejects.toThrow('invalid annotation');
  expect(writes.slice(1)).toEqual(['delete Ingress old', 'write Ingress old']);
});

it('deletes no Ingress that the rollout was not to remove', async () => {
  const { writes, turn } = rename({ stale: 'ol' });
  await expect(turn('done')).rejects.toThrow('already defined');
  expect(writes).toEqual(['write Deployment new']);
});

it('swaps nothing while the stage is paused', async () => {
  const { writes, turn, context } = rename();
  await turn('waiting');
  context.paused = 'paused';
  expect(await turn('done')).toBe('Running');
  expect(writes).toEqual(['write Deployment new']);
});
