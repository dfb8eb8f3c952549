import { baseRelease } from './baseRelease';

const good = { release: 3, state: 'Succeeded', reach: 'arrived' };
const halfway = { release: 4, state: 'Failed', reach: 'arrived' };
const stopped = { release: 4, state: 'Failed', reach: 'none' };

it.each([
  ['nothing', [], 5, undefined],
  ['the last success', [good], 5, 3],
  ['the last success, past one that changed nothing', [stopped, good], 2, 3],
  ['the last success, going on from a failure', [halfway, good], 5, 3],
  ['the last success, for a retry', [halfway, good], 4, 3],
  ['the failure, going back from it', [halfway, good], 3, 4],
])('counts commits from %s', (_, attempts, to, expected) => {
  expect(baseRelease({ attempts } as any, to)).toBe(expected);
});
