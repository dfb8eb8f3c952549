import * as fc from 'fast-check';
import {
  escapeExpansion,
  explainInvalidImage,
  explainInvalidMetadata,
  explainInvalidName,
  imageVersion,
} from '..';
import { expand } from '../__testUtils__/sources';

const DIGEST = `sha256:${'0123456789abcdef'.repeat(4)}`;

describe('an image', () => {
  it.each([
    ['nginx', 'latest'],
    ['localhost:5000/api', 'latest'],
    ['Registry.example.com:5000/a/b__c-d:V1.4_0', 'V1.4_0'],
    ['[::1]:5000/api:2', '2'],
    [`api@${DIGEST}`, '0123456789ab'],
    [`example.com:443/api:1.10@${DIGEST}`, '1.10'],
  ])('%s is valid, at version %s', (image, version) => {
    expect(explainInvalidImage(image)).toBeUndefined();
    expect(imageVersion(image)).toBe(version);
  });

  it.each([
    ['', 'empty'],
    ['api:1 ', 'spaces'],
    ['https://example.com/api', 'scheme'],
    ['api:$TAG', 'variable'],
    ['example.com:x/api', 'registry'],
    ['shop//api', 'name'],
    ['api:', 'tag'],
    ['api:1:2', 'tag'],
    ['api@sha256:abc', 'digest'],
  ])('%j is refused for its %s', (image, cause) => {
    expect(explainInvalidImage(image)).toContain(cause);
  });
});

it('takes only DNS labels as names', () => {
  const names = [
    'a',
    '3d',
    'a-b',
    'a'.repeat(63),
    '',
    'A',
    'a.b',
    'a_b',
    '-a',
    'a-',
    'a\n',
    'a'.repeat(64),
  ];
  expect(names.filter(name => !explainInvalidName(name))).toEqual(
    names.slice(0, 4),
  );
});

it('holds metadata to its limits', () => {
  const keys = (count: number): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`k${index}`, '']),
    );
  expect(
    explainInvalidMetadata({
      ...keys(63),
      ['k'.repeat(128)]: 'v'.repeat(1024),
    }),
  ).toBeUndefined();
  expect(explainInvalidMetadata(keys(65))).toContain('at most 64');
  expect(explainInvalidMetadata({ ['k'.repeat(129)]: '' })).toContain(
    'longer than 128',
  );
  expect(explainInvalidMetadata({ k: 'v'.repeat(1025) })).toContain(
    'longer than 1024',
  );
  expect(explainInvalidMetadata({ k: '\0' })).toContain('NUL');
  expect(explainInvalidMetadata(JSON.parse('{"__proto__":"a"}'))).toContain(
    'reserved',
  );
});

it("escapes any text so that Kubernetes' expansion gives it back", async () => {
  const texts = fc.string({ unit: fc.constantFrom('$', '(', ')', 'A') });
  await fc.assert(
    fc.property(texts, text => {
      expect(expand(escapeExpansion(text))).toBe(text);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
