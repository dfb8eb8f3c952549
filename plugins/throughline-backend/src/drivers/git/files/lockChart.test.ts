import { treeOf } from '../__testUtils__/treeOf';
import { setVersions } from './setVersions';

const chartOf = (version: string) => `apiVersion: v2
name: shop
version: 0.1.0
dependencies:
  - name: cache
    repository: file://../cache
    version: '>=2.0.0 <3.0.0'
    tags: [back]
    import-values: [data, { parent: to, child: from }]
  - { alias: store, name: db, version: ${version}, repository: file://../db, condition: store.enabled }
`;
// What "helm dependency update" of Helm 4.2 wrote for that chart.
const DIGESTS = {
  '1.0.0': '8214fd376b0a230d07bc8d098ac0be1482296b0a79d20ba63e43e29a28f49210',
  '1.1.0': '123caa586d41449980d328fdd5661802d03bd5c9c57b767639114ddfd51eb165',
};
const lockOf = (version: keyof typeof DIGESTS) => `dependencies:
- name: cache
  repository: file://../cache
  version: 2.1.0
- name: db
  repository: file://../db
  version: ${version}
digest: sha256:${DIGESTS[version]}
generated: "2026-01-01T00:00:00Z"
`;
const release = async (value: string, chart: string, lock?: string) => {
  const { files } = await setVersions(
    treeOf({
      'shop/Chart.yaml': chart,
      ...(lock && { 'shop/Chart.lock': lock }),
    }),
    { chart: 'shop/Chart.yaml' },
    [{ of: { kind: 'artifact', name: 'store' }, field: 'revision', value }],
  );
  return Object.fromEntries(files);
};

it('gives Chart.lock the version, and the digest that Helm would', async () => {
  expect(await release('1.1.0', chartOf('1.0.0'), lockOf('1.0.0'))).toEqual({
    'shop/Chart.yaml': chartOf('1.1.0'),
    'shop/Chart.lock': lockOf('1.1.0'),
  });
});

it('mends a lock that is behind the chart', async () => {
  expect(await release('1.1.0', chartOf('1.1.0'), lockOf('1.0.0'))).toEqual({
    'shop/Chart.lock': lockOf('1.1.0'),
  });
});

it('leaves a current lock alone, and creates none', async () => {
  expect(await release('1.0.0', chartOf('1.0.0'), lockOf('1.0.0'))).toEqual({});
  expect(await release('1.x', chartOf('1.0.0'))).toEqual({
    'shop/Chart.yaml': chartOf('1.x'),
  });
});

it.each([
  ['1.x', lockOf('1.0.0'), 'takes an exact version of db'],
  ['1.1.0', 'dependencies: []\n', 'Run "helm dependency update"'],
])('refuses %s where it cannot be locked', async (value, lock, reason) => {
  await expect(release(value, chartOf('1.0.0'), lock)).rejects.toThrow(reason);
});

it('restores a range, with the version that was locked for it', async () => {
  const edit = { chart: 'Chart.yaml' };
  const before = {
    'Chart.yaml': chartOf('1.0.0'),
    'Chart.lock': lockOf('1.0.0'),
  };
  const { files, earlier } = await setVersions(treeOf(before), edit, [
    {
      of: { kind: 'artifact', name: 'cache' },
      field: 'revision',
      value: '2.5.0',
    },
  ]);
  const after = treeOf(Object.fromEntries(files) as Record<string, string>);
  const back = await setVersions(after, edit, [], earlier);
  expect(Object.fromEntries(back.files)).toEqual(before);
});
