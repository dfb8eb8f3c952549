import {
  awaitsWork,
  describeAwaited,
  nameAwaited,
  stopWork,
} from '../../model/cleanUps';
import { close } from '../../model/rollouts/advance';
import { EMPTY_MEMORY } from '../../model/rollouts/memory';
import { endedJobs } from './leftJobs';

const running = { state: 'Running', reason: 'running', startedAt: 1 };
const task = (name: string, more: object = {}) => ({
  ...running,
  id: name,
  kind: 'task',
  role: 'check',
  name,
  phase: 'pre-tasks',
  attempts: [{ job: `${name}-1`, notBefore: 1, spentSeconds: 0 }],
  ...more,
});
const rolloutOf = (...children: object[]): any => ({
  id: 'r1',
  release: 7,
  target: { cluster: 'local', namespace: 'shop-dev' },
  root: { ...running, id: 'root', kind: 'rollout', children },
});
const snapshot: any = { definition: { tasks: [] } };
const jobsAfter = (before: any, state: 'Superseded' | 'Aborted') =>
  endedJobs(
    before,
    { ...before, root: close(before.root, state, 'why', 2) },
    snapshot,
  );

it.each(['Superseded', 'Aborted'] as const)(
  'waits for the running task of a rollout that ends as %s, until it is told to stop it',
  state => {
    const { attempts: _none, ...later } = task('later', {
      state: 'Pending',
      startedAt: undefined,
    });
    const jobs = jobsAfter(rolloutOf(task('migrate'), later), state);
    const memory = { ...EMPTY_MEMORY, cleanUps: jobs };

    expect(jobs).toMatchObject([{ action: 'await', name: 'migrate-1' }]);
    expect(awaitsWork(memory)).toBe(true);
    expect(nameAwaited(memory)).toEqual([expect.stringContaining('migrate')]);
    expect(nameAwaited(stopWork(memory))).toBeUndefined();
    expect(stopWork(memory).cleanUps).toEqual([{ ...jobs[0], action: 'stop' }]);
  },
);

it('waits for a Job whose step failed only because it could not be followed', () => {
  expect(
    endedJobs(
      rolloutOf(task('migrate')),
      rolloutOf(task('migrate', { state: 'Failed' })),
      snapshot,
    ),
  ).toMatchObject([{ action: 'await', name: 'migrate-1' }]);
});

it('names the first tasks that a rollout waits for, and counts the rest', () => {
  const before = rolloutOf(...['a', 'b', 'c', 'd'].map(name => task(name)));
  expect(describeAwaited(jobsAfter(before, 'Superseded'))).toBe(
    'Waiting for pre-task a of release 7, pre-task b of release 7, pre-task c of release 7 and 1 more to end. To stop them, abort this rollout and retry',
  );
});
