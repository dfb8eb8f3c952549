import { applyPatch } from 'diff';
import { stringify } from 'yaml';
import { patchOf } from './patchOf';

const mapOf = (count: number, valueOf: (index: number) => string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `k${1000 + index}`,
      valueOf(index),
    ]),
  );

describe('patchOf', () => {
  it('shows a change with three lines around it', () => {
    const patch = patchOf(
      mapOf(9, () => 'a'),
      mapOf(9, index => (index === 4 ? 'b' : 'a')),
    );
    expect(patch.split('\n')).toEqual([
      '@@ -2,7 +2,7 @@',
      ' k1001: a',
      ' k1002: a',
      ' k1003: a',
      '-k1004: a',
      '+k1004: b',
      ' k1005: a',
      ' k1006: a',
      ' k1007: a',
    ]);
  });

  it.each([
    [undefined, { a: 1 }, '@@ -0,0 +1,1 @@\n+a: 1'],
    [{ a: 1 }, undefined, '@@ -1,1 +0,0 @@\n-a: 1'],
    [{ a: 1, b: 2 }, { b: 2, a: 1 }, ''],
  ])('compares %j with %j', (from, to, patch) => {
    expect(patchOf(from, to)).toBe(patch);
  });

  it('marks only what changed, even when that is thousands of lines', () => {
    const patch = patchOf(
      mapOf(4000, () => 'a'),
      mapOf(4000, index => (index % 2 ? 'b' : 'a')),
    );
    expect(patch.match(/^-/gm)).toHaveLength(2000);
  });

  it('turns one side into the other, whatever is moved or repeated', () => {
    let seed = 1;
    const below = (bound: number) =>
      (seed = (seed * 48271) % 2147483647) % bound;
    for (let round = 0; round < 200; round++) {
      const [length, kinds] = [1 + below(150), 2 + below(200)];
      const from = Array.from({ length }, () => below(kinds));
      const to = from.flatMap(
        item => [[item], [item], [item], [], [below(kinds), item]][below(5)],
      );
      expect(applyPatch(stringify(from), patchOf(from, to))).toBe(
        stringify(to),
      );
    }
  });
});
