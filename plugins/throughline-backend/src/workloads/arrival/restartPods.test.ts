import { deploymentKind } from '../kinds/deployment/deploymentKind';
import { toLiveWorkloads } from '../watching/liveWorkloads';
import { restartPods } from './restartPods';

const PLACE = { cluster: 'local', namespace: 'shared' };

/** Restarts shop's `api`, with stand-ins for the cluster and the database. The app `till` runs that object in that place. */
function restartBeside(object: string, place = PLACE) {
  const patch = jest.fn();
  const template = { spec: { containers: [{ name: 'api', image: 'api:1' }] } };
  const live: any = { metadata: { name: 'api' }, spec: { template } };
  const context: any = {
    now: 0,
    confirm: async () => {},
    rollout: {
      app: 'shop',
      target: PLACE,
      root: { kind: 'rollout', children: [] },
    },
    snapshot: {
      definition: { workloads: [] },
      workloads: [{ name: 'api', image: 'api:1' }],
      artifacts: {},
    },
    clusters: { open: () => ({ client: { text: patch } }) },
    delivered: {
      follow() {},
      workloadsIn: async () =>
        toLiveWorkloads([{ rules: deploymentKind, object: live }]),
    },
    store: {
      namespaceClaims: {
        on: async () => ['shop', 'till'].map(app => ({ app, state: 'held' })),
      },
      running: {
        ofApps: async (apps: string[]) =>
          apps.map(app =>
            app === 'till'
              ? { ...place, workloads: [{ objects: [object] }] }
              : { ...PLACE, workloads: [{ objects: ['Deployment api'] }] },
          ),
      },
    },
  };
  return { patch, report: restartPods(context, { id: 's1' } as any) };
}

it.each([
  ['Deployment web', PLACE],
  ['Deployment api', { ...PLACE, cluster: 'other' }],
])(
  'restarts its workload when a neighbour runs %s in %j',
  async (object, place) => {
    const { patch, report } = restartBeside(object, place);
    expect((await report).step.reason).toBe('restarted Deployment api');
    expect(patch).toHaveBeenCalledTimes(1);
  },
);

it("restarts nothing that may be a neighbour's", async () => {
  const { patch, report } = restartBeside('Deployment api');
  await expect(report).rejects.toThrow(
    "Deployment api in namespace shared also counts as another app's",
  );
  expect(patch).not.toHaveBeenCalled();
});
