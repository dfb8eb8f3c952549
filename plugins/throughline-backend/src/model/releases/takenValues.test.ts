import { stillTaken, toRestore } from './takenValues';

// Release 2 adds a and b. Release 3 drops a, and release 4 takes it again.
const taken = [
  { place: 'a', release: 2, sequence: 2, was: 'the first a' },
  { place: 'b', release: 2, sequence: 2, was: 'the first b' },
  { place: 'a', release: 4, sequence: 4, was: "release 2's a" },
].map(each => ({ ...each, wrote: [] }));

it.each<[number, string[], string[]]>([
  [1, [], ['the first b', 'the first a']],
  [1, ['b'], ['the first a']],
  [3, ['b'], ["release 2's a"]],
  [4, [], []],
  [5, [], []],
])(
  'going to release %i, with %j held, puts back %j',
  (release, held, expected) => {
    expect(
      toRestore(taken, { release }, new Set(held)).map(({ was }) => was),
    ).toEqual(expected);
  },
);

it("forgets what a rollback has put back, so that a redeploy keeps a person's later edit", () => {
  const redeploy = { release: 3, sequence: 6 };
  expect(stillTaken(taken, redeploy, { release: 3, sequence: 3 })).toEqual(
    taken,
  );
  expect(stillTaken(taken, redeploy, { release: 3, sequence: 5 })).toEqual(
    taken.slice(0, 2),
  );
});

it('forgets what an earlier app of the same name took', () => {
  expect(stillTaken(taken, { release: 1, sequence: 1 }, undefined)).toEqual([]);
});
