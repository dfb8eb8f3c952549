import { subscriptionsOf, tagOrderOf } from '..';
import { define, lint, SPEC } from '../__testUtils__/sources';

const document = (kind: string, spec: string) =>
  `apiVersion: throughline.dev/v1\nkind: ${kind}\nmetadata: { name: shop }\nspec: ${spec}\n`;
const api = (follow: string) => `${SPEC}image: r.io/api:1\nfollow: ${follow}\n`;
const chart = (more: string) => document('Manifests', `{ helm: { ${more} } }`);

it('reads what specs, Artifacts and Manifests follow', () => {
  const followed = (files: Record<string, string>) =>
    subscriptionsOf(define(files));
  expect(followed({ 'api.yaml': api('{ semver: 1.10 }') })).toEqual([
    {
      kind: 'image',
      name: 'api',
      address: 'r.io/api',
      rule: { semver: '1.10' },
    },
  ]);
  const shop = {
    kind: 'chart',
    name: 'shop',
    address: 'a',
    repo: 'https://c.io',
    rule: { semver: '^1' },
  };
  const address = "chart: a, repo: 'https://c.io'";
  expect(
    followed({
      'a.yaml': document('Artifact', `{ follow: { ${address}, semver: ^1 } }`),
    }),
  ).toEqual([shop]);
  expect(
    followed({
      'a.yaml': chart(`${address}, version: 1.0.0, follow: { semver: ^1 }`),
    }),
  ).toEqual([shop]);
});

it.each([
  [api('{}'), 'does not say which tags'],
  [api('{ semver: newest }'), 'not a range'],
  [api('{ semvr: ^1 }'), 'semvr'],
  [api("{ pattern: 'main-.*' }"), 'needs an order'],
  [api("{ pattern: '(?=a)b', order: numeric }"), 'follow.pattern'],
  [api("{ pattern: 'a{900}b{900}', order: numeric }"), 'repeats too much'],
  [api('{ tag: main, semver: ^1 }'), 'follows one tag'],
  [api('{ tag: main, group: a }'), 'no version that a group'],
  [api('{ semver: ^1, order: numeric }'), 'always in the order'],
  [api("{ image: 'r.io/api:1', tag: main }"), 'no tag or digest'],
  [`${SPEC}follow: { tag: main }`, 'which repository'],
  [`${SPEC}stages: { prod: { follow: { tag: main } } }`, 'in every stage'],
  [
    document(
      'Workload',
      '{ containers: { a: { follow: { image: a, tag: b } } } }',
    ),
    'own Manifests',
  ],
  [document('Artifact', '{ follow: { chart: a, semver: ^1 } }'), 'one chart'],
  [chart('chart: ../chart, follow: { semver: ^1 }'), 'only a remote chart'],
  [
    chart("chart: a, repo: 'https://c.io', version: 1.0.0, follow: { tag: a }"),
    'has no tags',
  ],
])('refuses %s', (file, cause) => {
  expect(lint({ 'api.yaml': file })).toEqual([
    expect.stringMatching(`error: .*${cause}`),
  ]);
});

it('warns of a group of one, and refuses one with two orders', () => {
  const files = { 'api.yaml': api('{ semver: ^1, group: a }') };
  expect(lint(files)).toEqual([expect.stringContaining('waits for nothing')]);
  expect(
    lint({
      ...files,
      'web.yaml': api("{ pattern: '.*', order: numeric, group: a }"),
    }),
  ).toEqual([expect.stringContaining('cannot be matched')]);
});

it.each([
  [
    { semver: '>=1.2, <2' },
    '1.10.0 1.9.0 v1.2.0',
    '2.0.0 1.3 1.3.0-rc.1 1234567',
  ],
  [{ semver: '^1.0.0-0' }, '1.3.0 1.3.0-rc.10 1.3.0-rc.9', '2.0.0-rc.1'],
  [
    { semver: '^1', pattern: '(.*)-alpine' },
    '1.10.0-alpine 1.9.0-alpine',
    '1.11.0 2.0.0-alpine',
  ],
  [
    { pattern: 'b(.*)', order: 'numeric' },
    'b90071992547409931 b90071992547409930 b10.1 b10 b09',
    'ab1 bx',
  ],
  [
    { pattern: '.*', order: 'alphabetical' },
    'b a9 a10',
    `sha256-${'a'.repeat(64)}.sig`,
  ],
] as const)('%j orders %s, and leaves out %s', (rule, ordered, others) => {
  const { versionOf, isInRange, compare } = tagOrderOf(rule);
  const tags = `${ordered} ${others}`
    .split(' ')
    .reverse()
    .filter(tag => versionOf(tag) && isInRange(versionOf(tag)!))
    .sort((a, b) => compare(versionOf(b)!, versionOf(a)!));
  expect(tags.join(' ')).toBe(ordered);
});
