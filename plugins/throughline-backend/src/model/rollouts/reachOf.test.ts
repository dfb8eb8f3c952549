import { reachOf } from './reachOf';
import type { Rollout } from './types';
import { verdictOf } from './verdictOf';

const deploy = (workload: string, more = {}) => ({
  role: 'deploy',
  workload,
  state: 'Pending',
  ...more,
});
const READY = { state: 'Succeeded', startedAt: 1, writtenAt: 1 };
const plan = { workloads: [{ name: 'api' }, { name: 'web', unchanged: true }] };

it.each([
  ['no deploy step has begun', [deploy('api'), deploy('web')], 'none'],
  [
    'only an unchanged workload has passed',
    [deploy('api'), deploy('web', READY)],
    'none',
  ],
  [
    'a write was refused',
    [deploy('api', { state: 'Failed', startedAt: 1 })],
    'tried',
  ],
  [
    'a changed workload was written',
    [deploy('api', { ...READY, state: 'Failed' })],
    'arrived',
  ],
  ['all were deployed, and none changed', [deploy('web', READY)], 'arrived'],
  [
    'a commit was pushed',
    [{ role: 'delivery', startedAt: 1, writtenAt: 1 }, deploy('api')],
    'arrived',
  ],
  [
    'a pull request was closed',
    [{ role: 'delivery', startedAt: 1 }, deploy('api')],
    'none',
  ],
])('a failed rollout in which %s', (_, children, reach) => {
  const rollout = { state: 'Failed', root: { children }, plan };
  expect(reachOf(rollout as unknown as Rollout)).toBe(reach);
  expect(verdictOf(rollout as unknown as Rollout)).toBe(
    reach === 'none' ? undefined : 'failed',
  );
});
