import { Outage } from '../../model/errors/Outage';
import { describeDisplaced, type Displaced } from './displaced';
import { takeOver } from './takeOver';

const api = (image: string) => ({ name: 'api', image });
const owned = { '.': {}, 'f:name': {}, 'f:image': {} };
const labels = { team: 'a' };
const seen: any = {
  metadata: {
    name: 'api',
    labels,
    managedFields: [
      {
        manager: 'labeller',
        fieldsV1: { 'f:metadata': { 'f:labels': { 'f:team': {} } } },
      },
      {
        manager: 'helm',
        fieldsV1: {
          'f:spec': {
            'f:dnsPolicy': {},
            'f:containers': {
              'k:{"name":"api"}': owned,
              'k:{"name":"proxy"}': owned,
            },
          },
        },
      },
    ],
  },
  spec: {
    dnsPolicy: 'ClusterFirst',
    containers: [api('api:1'), { name: 'proxy', image: 'proxy:1' }],
  },
};
const wanted: any = {
  metadata: { name: 'api' },
  spec: { containers: [api('api:2')] },
};

/** The namespace is a stand-in, whose apply answers as told. */
async function recordOf(apply: () => Promise<object>) {
  const recorded: Displaced[] = [];
  const namespace: any = {
    rehearseReplace() {},
    mergePatch: () => seen,
    apply,
  };
  const error = await takeOver(
    namespace,
    'Deployment',
    wanted,
    seen,
    async fields => {
      recorded.push(...fields);
    },
  ).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  return { said: describeDisplaced(recorded), error };
}

it('records what others lose, and nothing that stays', async () => {
  const { said } = await recordOf(async () => ({
    metadata: { labels },
    spec: { ...wanted.spec, dnsPolicy: 'ClusterFirst' },
  }));
  expect(said).toBe(
    'overwrote spec.containers[name="api"].image (set by helm), and removed spec.containers[name="proxy"] (set by helm), which the release does not have',
  );
});

it('records what they will lose if the fields are taken and the apply fails', async () => {
  const outage = new Outage('down');
  const { said, error } = await recordOf(() => Promise.reject(outage));
  expect(error).toBe(outage);
  expect(said).toContain('spec.containers[name="proxy"] (set by helm)');
  expect(said).not.toContain('labeller');
});
