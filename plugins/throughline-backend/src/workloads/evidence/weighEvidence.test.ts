import type { Testimony, TrackedValue } from './types';
import { weighEvidence } from './weighEvidence';

const chart = (value: string, more = {}): TrackedValue => ({
  of: { kind: 'artifact', name: 'redis' },
  field: 'revision',
  value,
  changed: true,
  ...more,
});
const menu = (more = {}): TrackedValue => ({
  of: { kind: 'artifact', name: 'menu' },
  field: 'helm-value',
  key: 'menu.version',
  value: '7',
  changed: true,
  ...more,
});
const live = (labels: object, annotations = {}): any => ({
  kind: 'Deployment',
  object: { metadata: { name: 'cache', labels } },
  template: { metadata: { annotations } },
});
const of = (label: string) => live({ 'helm.sh/chart': label });
const stamped = (version: string) =>
  live({}, { 'artifact.throughline.dev/menu': version });
const undone = { undone: true };

it.each<
  [string, TrackedValue, any[], Array<Testimony['verdict']>, RegExp | true]
>([
  [
    'an empty namespace',
    chart('2.0.0'),
    [],
    [],
    /no evidence of version of chart redis "2.0.0". To provide it, .*helm.sh\/chart, or .*artifact.throughline.dev\/redis, or pray/,
  ],
  [
    "the chart's label",
    chart('v2.0.0'),
    [of('redis-2.0.0_0123456789ab')],
    [],
    true,
  ],
  [
    'an older kind of label',
    chart('2.0.0'),
    [live({ chart: 'redis-2.0.0' })],
    [],
    true,
  ],
  [
    'the label of the chart that set.source names',
    chart('2.0.0', { source: { chart: 'valkey' } }),
    [of('valkey-2.0.0')],
    [],
    true,
  ],
  [
    'an old label, whatever the applier says',
    chart('2.0.0'),
    [of('redis-1.0.0')],
    ['seen'],
    /Deployment cache has chart redis-1.0.0/,
  ],
  [
    "another chart's label",
    chart('2.0.0'),
    [of('redis-ha-2.0.0')],
    [],
    /no evidence/,
  ],
  [
    'labels that disagree',
    chart('2.0.0'),
    [of('redis-1.0.0'), of('redis-2.0.0')],
    [],
    /no evidence/,
  ],
  [
    'a label of another build',
    chart('2.0.0+b'),
    [of('redis-2.0.0_a')],
    [],
    /no evidence/,
  ],
  [
    'a label, for a range',
    chart('2.x'),
    [of('redis-2.0.0')],
    [],
    /no evidence/,
  ],
  [
    'a label, for a value',
    menu(),
    [of('menu-7.0.0')],
    [],
    /no evidence of Helm value menu.version "7"/,
  ],
  ['a stamp', menu(), [stamped('7')], [], true],
  [
    'an old stamp',
    menu(),
    [stamped('6')],
    [],
    /has artifact.throughline.dev\/menu: "6"/,
  ],
  [
    'the stamp of what is undone',
    menu(undone),
    [stamped('7')],
    [],
    /the earlier Helm value menu.version is not there yet/,
  ],
  ['another stamp than what is undone', menu(undone), [stamped('')], [], true],
  ['an applier that has it', menu(), [], ['unknown', 'seen'], true],
  [
    'a second applier that is behind',
    menu(),
    [],
    ['seen', 'missing'],
    /since it is missing/,
  ],
  [
    'an applier that cannot tell',
    menu(),
    [],
    ['unknown'],
    /no evidence .*\(it is unknown\)/,
  ],
])('weighs %s', (_, value, workloads, verdicts, expected) => {
  const { seen, reason } = weighEvidence([value], workloads, {
    on: () =>
      verdicts.map(verdict => ({ verdict, reason: `it is ${verdict}` })),
    ways: ['pray'],
  });
  expect(seen ? 'seen' : reason).toMatch(
    expected === true ? /^seen$/ : expected,
  );
});

it('needs evidence of every value, and gives the workloads that show them', () => {
  const workloads = [of('redis-2.0.0'), stamped('7'), of('other-1.0.0')];
  const values = [chart('2.0.0'), menu()];
  expect(weighEvidence(values, workloads.slice(0, 1)).seen).toBe(false);
  expect(weighEvidence(values, workloads).workloads).toEqual(
    workloads.slice(0, 2),
  );
});
