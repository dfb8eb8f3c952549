import { treeOf } from '../__testUtils__/treeOf';
import { findLostValues } from './findLostValues';

const edit = { values: 'values.yaml', chart: 'Chart.yaml' };
const helm = (key: string, value: string): any => ({
  of: { kind: 'artifact', name: key },
  field: 'helm-value',
  key,
  value,
});
const redis: any = {
  of: { kind: 'artifact', name: 'redis' },
  field: 'revision',
  value: '2.0.0',
};
const set = [helm('menu', 'v7'), redis];
// A rollback has removed `added`, and put `size` back.
const undone = ['added', 'size'].map(key => ({
  ...helm(key, 'v9'),
  undone: true,
}));
const chart = (name: string, version: string) => ({
  'Chart.yaml': `dependencies:\n- name: ${name}\n  version: ${version}\n`,
});
const values = (text: string) => ({ 'values.yaml': text });
const ours = { ...values('menu: v7\nsize: v1\n'), ...chart('redis', '2.0.0') };
const [MENU, ADDED, SIZE] = ['menu', 'added', 'size'].map(
  key => `Helm value ${key}`,
);
const REDIS = 'version of chart redis';

it.each<[string, object, string[]]>([
  ['changes another file', { 'README.md': 'x' }, []],
  ['changes another key', values('x: 1\nsize: v1\nmenu: v7 # ours\n'), []],
  ['quotes the values', values('menu: "v7"\nsize: "v1"\n'), []],
  ['overwrites a value', values('menu: v6\nsize: v1\n'), [MENU]],
  ['removes a value', values('size: v1\n'), [MENU]],
  [
    'reverts the rollback',
    values('menu: v7\nsize: v9\nadded: v9\n'),
    [ADDED, SIZE],
  ],
  ['overwrites a restored value', values('menu: v7\nsize: v3\n'), [SIZE]],
  ["reverts a chart's version", chart('redis', '1.0.0'), [REDIS]],
  ['removes the chart', chart('other', '2.0.0'), [REDIS]],
  ['deletes a file', { 'Chart.yaml': undefined }, [REDIS]],
  ['breaks a file', values('menu: [v7'), [MENU, ADDED, SIZE]],
])('finds what is lost by a later commit that %s', async (_, files, lost) => {
  const trees = { ours: treeOf(ours), applied: treeOf({ ...ours, ...files }) };
  expect(await findLostValues(trees, edit, set, [...set, ...undone])).toEqual(
    lost,
  );
});
