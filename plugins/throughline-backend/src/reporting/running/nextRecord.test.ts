import type { Running } from '../../model/running';
import { nextRecord } from './nextRecord';

const place = { cluster: 'local', namespace: 'shop-dev', labelled: true };
const here = (state: Running['state'], reason: string): Running => ({
  ...place,
  state,
  reason,
  workloads: [],
  leftBehind: [],
});
const behind = (state: Running['state'], reason: string): Running => ({
  ...here('healthy', 'ready'),
  leftBehind: [
    {
      ...place,
      workloads: [
        {
          workload: 'api',
          objects: [],
          images: [],
          ready: 0,
          desired: 1,
          state,
          reason,
        },
      ],
    },
  ],
});
const after = (first: Running, second: Running, inRequest = false) => {
  const key = { app: 'shop', stage: 'dev' };
  const occasion = { now: 1, wasWatching: true, inRequest };
  const before = nextRecord(key, undefined, first, occasion);
  return { before, next: nextRecord(key, before, second, occasion) };
};

describe.each([
  ['a stage', here],
  ['what it has left behind', behind],
])('of %s', (_, seen) => {
  it.each([
    ['unreachable', 'unreachable', 'a request', false],
    ['unreachable', 'unreachable', 'the background', true],
    ['healthy', 'unreachable', 'a request', true],
    ['unreachable', 'healthy', 'a request', true],
    ['degraded', 'degraded', 'a request', true],
  ] as const)(
    'a new reason, from %s to %s, is stored by %s: %s',
    (from, to, who, isStored) => {
      const { next } = after(
        seen(from, 'one'),
        seen(to, 'another'),
        who === 'a request',
      );
      expect(next !== undefined).toBe(isStored);
    },
  );
});

it('stores a reason with control characters as one line, and only once', () => {
  const seen = here('degraded', 'no\0node\nfits');
  const { before, next } = after(seen, seen);
  expect([before?.reason, next]).toEqual(['no node fits', undefined]);
});
