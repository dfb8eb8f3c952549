import * as fc from 'fast-check';
import { composeRanges, findPath } from './composeRanges';
import { Holders } from './holders';
import type { Commit, CommitRange } from './types';
import { nameOf } from './wantedRanges';

const idOf = (index: number) => `c${String(index).padStart(3, '0')}`;
const outline = (range: CommitRange) => ({
  ...range,
  partial: Boolean(range.partial),
  size: range.added.length + range.removed.length,
});

/** Any history with branches and merges, and releases at any of its commits, in any order. */
const histories = fc
  .record({
    parents: fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 2 }), {
      minLength: 1,
      maxLength: 25,
    }),
    picks: fc.array(fc.nat(), { minLength: 2, maxLength: 10 }),
  })
  .map(({ parents, picks }) => {
    const reach = new Map([[idOf(0), new Set([idOf(0)])]]);
    parents.forEach((ups, index) =>
      reach.set(
        idOf(index + 1),
        new Set([
          idOf(index + 1),
          ...ups.flatMap(up => [...reach.get(idOf(up % (index + 1)))!]),
        ]),
      ),
    );
    const only = (has: string, lacks: string) =>
      [...reach.get(has)!].filter(sha => !reach.get(lacks)!.has(sha)).sort();
    const commits = (shas: string[]) => shas.map(sha => ({ sha }) as Commit);
    const released = picks.map(pick => idOf(pick % reach.size));
    const ranges = released
      .slice(1)
      .map((head, index) => ({ repo: 'r', base: released[index], head }))
      .filter(({ base, head }) => base !== head)
      .map(key => ({
        ...key,
        added: commits(only(key.head, key.base)),
        removed: commits(only(key.base, key.head)),
      }));
    return { reach, only, released, ranges };
  });

describe('the stored ranges between consecutive releases', () => {
  it('give what Git would for any two releases', async () => {
    await fc.assert(
      fc.property(histories, ({ only, released, ranges }) => {
        const byName = new Map(ranges.map(range => [nameOf(range), range]));
        for (const base of released)
          for (const head of released.filter(other => other !== base)) {
            const path = findPath(ranges.map(outline), {
              repo: 'r',
              base,
              head,
            })!;
            const { added, removed } = composeRanges(
              path.map(leg => ({
                ...leg,
                range: byName.get(nameOf(leg.range))!,
              })),
            );
            expect(
              [added, removed].map(list => list.map(({ sha }) => sha).sort()),
            ).toEqual([only(head, base), only(base, head)]);
          }
      }),
    );
  });

  it('tell which releases hold any commit, after at most one question to the host', async () => {
    await fc.assert(
      fc.property(histories, ({ reach, released, ranges }) => {
        for (const sha of reach.keys()) {
          const holders = new Holders(sha, ranges);
          const unknown = released.find(
            commit => holders.holds(commit) === undefined,
          );
          if (unknown) holders.learn(unknown, reach.get(unknown)!.has(sha));
          expect(released.map(commit => holders.holds(commit))).toEqual(
            released.map(commit => reach.get(commit)!.has(sha)),
          );
        }
      }),
    );
  });

  const step = (base: string, head: string, more = {}): CommitRange => ({
    repo: 'r',
    base,
    head,
    added: [{ sha: head } as Commit],
    removed: [],
    ...more,
  });

  it('list the newest commit first, forward and back', () => {
    const ranges = [step('a', 'b'), step('b', 'c')];
    const compose = (some: CommitRange[], backward: boolean) =>
      composeRanges(some.map(range => ({ range, backward })));

    expect(compose(ranges, false).added).toEqual([{ sha: 'c' }, { sha: 'b' }]);
    expect(compose([...ranges].reverse(), true).removed).toEqual([
      { sha: 'c' },
      { sha: 'b' },
    ]);
  });

  it.each([
    [
      'one that lacks commits',
      [step('a', 'b', { partial: true }), step('b', 'c')],
    ],
    ['two that start from nothing', [step('', 'a'), step('', 'c')]],
    ["another repo's", [step('a', 'b'), step('b', 'c', { repo: 'other' })]],
  ])('are not joined through %s', (_, ranges) => {
    const key = { repo: 'r', base: 'a', head: 'c' };

    expect(findPath(ranges.map(outline), key)).toBeUndefined();
    const ofRepo = ranges.filter(({ repo }) => repo === 'r');
    const holders = new Holders('older', ofRepo);
    holders.learn('a', true);
    expect(holders.holds('c')).toBeUndefined();
  });
});
