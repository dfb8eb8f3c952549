import { KubernetesError } from '../../model/errors/KubernetesError';
import { formatPath } from './fieldSets';
import { findConflicts } from './findConflicts';

const mount = (name: string) => ({ name, mountPath: `/${name}` });
const ownedMount = (name: string) => ({
  [`k:{"mountPath":"/${name}"}`]: { '.': {}, 'f:mountPath': {}, 'f:name': {} },
});

const live = {
  volumes: [{ name: 'tmp' }, { name: 'cache' }, { name: 'certs' }],
  containers: [
    { name: 'api', image: 'api:1' },
    {
      name: 'proxy',
      image: 'proxy:1',
      volumeMounts: ['tmp', 'certs', 'cache'].map(mount),
    },
  ],
};
const theirs = {
  'f:volumes': { 'k:{"name":"certs"}': { '.': {}, 'f:name': {} } },
  'f:containers': {
    'k:{"name":"proxy"}': {
      '.': {},
      'f:name': {},
      'f:image': {},
      'f:volumeMounts': {
        '.': {},
        ...ownedMount('tmp'),
        ...ownedMount('certs'),
        ...ownedMount('cache'),
      },
    },
  },
};

/** A stand-in for two of the API server's rules. The end-to-end tests use the real ones. */
async function validate({ volumes = [], containers }: any) {
  const fields = containers.flatMap((container: any, index: number) => [
    ...(container.image ? [] : [`containers[${index}].image`]),
    ...(container.volumeMounts ?? []).flatMap(({ name }: any, at: number) =>
      volumes.some((volume: any) => volume.name === name)
        ? []
        : `containers[${index}].volumeMounts[${at}].name`,
    ),
  ]);
  if (fields.length > 0)
    throw new KubernetesError(422, {
      details: { causes: fields.map((field: string) => ({ field })) },
    });
}

it("takes a sidecar's mounts of the volumes that a release drops, and nothing else", async () => {
  const wanted = { containers: [{ name: 'api', image: 'api:2' }] };
  const conflicts = await findConflicts(wanted, live, theirs, validate);
  expect(conflicts.map(formatPath)).toEqual([
    'containers[name="proxy"].volumeMounts[mountPath="/tmp"]',
    'containers[name="proxy"].volumeMounts[mountPath="/cache"]',
  ]);
});

it('takes nothing if our own object would still be refused', async () => {
  const wanted = { containers: [{ name: 'api' }] };
  expect(await findConflicts(wanted, live, theirs, validate)).toEqual([]);
});

it("takes nothing to satisfy a policy, and gives the policy's refusal", async () => {
  const denial = new KubernetesError(422, {
    details: { causes: [{ message: 'no proxies' }] },
  });
  const wanted = { ...live, containers: live.containers.slice(0, 1) };
  await expect(
    findConflicts(wanted, live, theirs, async ({ containers }) => {
      if (containers.length > 1) throw denial;
    }),
  ).rejects.toBe(denial);
});
