import type { Whereabouts } from './types';
import { formatFirstRelease, looksLikeCommit } from './whereabouts';

it.each([
  'C0FFEE1',
  ' #12 ',
  '!12',
  'PR 12',
  '12',
  'https://git.example/a/b/pull/1',
])('takes "%s" for a commit or a pull request', text => {
  expect(looksLikeCommit(text)).toBe(true);
});

it.each(['', 'c0ffee', 'shop', '#0', 'PAY-12', 'api:1.2.0'])(
  'does not take "%s" for one',
  text => {
    expect(looksLikeCommit(text)).toBe(false);
  },
);

it.each<[object, RegExp]>([
  [{ release: 4 }, /^Release 4 is the first/],
  [{ release: 4, orEarlier: true }, /may have held it too/],
  [{ pullRequest: { state: 'open' } }, /still open/],
  [{ pullRequest: { state: 'closed' } }, /without a merge/],
  [{ pullRequest: { state: 'merged' } }, /^No release holds it yet/],
])('tells the first release of %j', (found, said) => {
  expect(formatFirstRelease(found as Whereabouts)).toMatch(said);
});
