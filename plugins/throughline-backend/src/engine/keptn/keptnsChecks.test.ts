import { needsOf } from '../../api/doctor/needs';
import { KubernetesError } from '../../model/errors/KubernetesError';
import { findKeptnsChecks } from './keptnsChecks';

const migrate: any = {
  id: 'm',
  kind: 'task',
  name: 'migrate',
  phase: 'pre-tasks',
  state: 'Pending',
};
const forbid = () => Promise.reject(new KubernetesError(403, {}));

/** A stand-in for a cluster with Keptn enabled, and none of its resources or workloads. */
function find(step: object, forbidden?: string) {
  async function json({ path }: { path: string }) {
    if (path.endsWith(`/${forbidden}`)) return forbid();
    return {
      metadata: { annotations: { 'keptn.sh/lifecycle-toolkit': 'enabled' } },
      preferredVersion: { groupVersion: 'lifecycle.keptn.sh/v1' },
      items: [],
    };
  }
  return findKeptnsChecks({
    rollout: {
      app: 'shop',
      root: { kind: 'rollout', children: [step] },
      target: { driver: 'observe', namespace: 'shop-dev' },
    },
    snapshot: { definition: { workloads: [] }, workloads: [] },
    namespace: {
      list: async (kind: string) => (kind === forbidden ? forbid() : []),
    },
    services: {
      clusters: { open: () => ({ client: { json } }) },
      settings: { discovery: { keptnNamespace: 'keptn' } },
    },
  } as any);
}

it('runs a check that Keptn is known not to run', async () => {
  const { isKeptns, warnings } = await find(migrate, 'keptntaskdefinitions');
  expect([isKeptns(migrate), warnings]).toEqual([false, []]);
});

it.each([
  ['keptnappcontexts', 'keptnappcontexts', migrate],
  ['keptnapps', 'keptnapps', migrate],
  ['statefulsets', 'StatefulSet', { ...migrate, workload: 'db' }],
])(
  'leaves a check to Keptn, and says why, if it may not list %s',
  async (resource, forbidden, step) => {
    const { isKeptns, warnings } = await find(step, forbidden);
    expect(isKeptns(step)).toBe(true);
    expect(warnings[1]).toMatch(
      new RegExp(`migrate.* list ${resource} in shop-dev$`),
    );
  },
);

it('has the doctor ask for the right in a stage that is deployed to', () => {
  expect(
    needsOf({ driver: 'apply', platform: {} } as any, false),
  ).toContainEqual(
    expect.objectContaining({ resource: 'keptnappcontexts', verbs: ['list'] }),
  );
});
