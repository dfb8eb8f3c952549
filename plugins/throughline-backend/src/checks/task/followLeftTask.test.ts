import { KubernetesError } from '../../model/errors/KubernetesError';
import { followLeftTask } from './followLeftTask';

const job = {
  metadata: { name: 'migrate-1', uid: 'u', resourceVersion: '7' },
  spec: {},
  status: {},
};
const podWith = (status: object) => ({
  metadata: { name: 'p', ownerReferences: [{ uid: 'u' }] },
  status: { phase: 'Pending', ...status },
});
const RUNNING = podWith({ phase: 'Running' });
const UNSCHEDULABLE = podWith({
  conditions: [
    { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' },
  ],
});
const NO_IMAGE = podWith({
  containerStatuses: [
    { name: 'task', state: { waiting: { reason: 'ImagePullBackOff' } } },
  ],
});
const attempt = { job: 'migrate-1', uid: 'u', notBefore: 0 };
const step: any = { kind: 'task', role: 'check', attempts: [attempt] };
const left: any = {
  kind: 'task',
  action: 'await',
  name: 'migrate-1',
  task: { attempt, number: 1, reason: 'superseded' },
};

/** The namespace is a stand-in. `watched`: the pods in its cache. */
function follow(
  watched: object[],
  list: () => Promise<object[]>,
  remove = jest.fn(),
) {
  const namespace: any = {
    find: async () => job,
    cachedOfStage: async () => watched,
    list,
    logTail: async () => '',
    delete: remove,
  };
  return followLeftTask(
    namespace,
    { app: 'shop', stage: 'dev' },
    left,
    60_000,
    async () => {},
  );
}

it.each([
  ['waits for a node', UNSCHEDULABLE, UNSCHEDULABLE],
  ['has started since the watch saw it', NO_IMAGE, RUNNING],
])(
  'waits for a task whose pod %s, and says how to stop it',
  async (_, watched, live) => {
    const remove = jest.fn();
    const { next, sequel } = await follow(
      [watched],
      async () => [live],
      remove,
    );
    expect(next?.action).toBe('await');
    expect(remove).not.toHaveBeenCalled();
    expect(sequel?.amend(step).reason).toContain(
      '"throughline abort shop dev"',
    );
  },
);

it('deletes a Job that cannot start at once, and only as it was seen', async () => {
  const remove = jest.fn();
  const { next } = await follow([NO_IMAGE], async () => [NO_IMAGE], remove);
  expect(next?.action).toBe('stop');
  expect(remove.mock.calls).toMatchObject([
    ['Job', 'migrate-1', { preconditions: { uid: 'u', resourceVersion: '7' } }],
  ]);
});

it('keeps no decision to stop a Job that it could not delete', async () => {
  const failing = (code: number) =>
    follow(
      [NO_IMAGE],
      async () => [NO_IMAGE],
      jest.fn().mockRejectedValue(new KubernetesError(code, {})),
    );
  expect((await failing(409)).next?.action).toBe('await');
  await expect(failing(503)).rejects.toThrow('503');
});

it('does without events that cannot be read, but hides no other error', async () => {
  const failing = (error: Error) => follow([], () => Promise.reject(error));
  for (const code of [403, 503])
    expect((await failing(new KubernetesError(code, {}))).next?.action).toBe(
      'await',
    );
  await expect(failing(new TypeError('oops'))).rejects.toThrow('oops');
});
