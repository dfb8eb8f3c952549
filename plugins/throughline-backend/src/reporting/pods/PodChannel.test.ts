import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { connect } from '../../database/connect';
import { recordChange } from '../../engine/loop/recordChange';
import { DepartedPods } from '../../kubernetes/DepartedPods';
import { KubernetesError } from '../../model/errors/KubernetesError';
import { Outage } from '../../model/errors/Outage';
import { traceparentOf } from '../../model/tracing/ids';
import { inTreeOrder } from '../../model/tracing/inTreeOrder';
import {
  begin,
  rolloutOf,
  SNAPSHOT,
} from '../telemetry/__testUtils__/rollouts';
import {
  anEvent,
  aPod,
  exit,
  IMAGE,
  pulled,
  STAMP,
  T0,
  TRACE,
  waiting,
} from './__testUtils__/pods';
import { PodChannel } from './PodChannel';
import type { PodLetter } from './PodLetter';

const databases = TestDatabases.create({ ids: ['SQLITE_3'] });
const snapshot = { ...SNAPSHOT, workloads: [{ name: 'api', image: IMAGE }] };
const GROUP = { kind: 'Deployment', name: 'api', labels: { app: 'api' } };
const OLD = { annotations: { 'tracing.k8s.io/traceparent': 'earlier' } };
const END = T0 + 30_000;
const stamped = (count: number) => ({
  podGroups: [{ ...GROUP, traceparent: STAMP, isExact: true, count }],
});

/** A rollout of one workload with one running step. */
async function setUp(leaf: object, more: object = {}) {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  const logger = mockServices.logger.mock();
  const world = {
    atHand: [] as any[],
    listed: [] as any[],
    events: [] as any[],
    now: END + 5_000,
  };
  const json = jest.fn(async ({ path }: any): Promise<unknown> => ({
    items: path.endsWith('/pods') ? world.listed : world.events,
    metadata: {},
  }));
  const cluster: any = {
    podsAtHand: () => world.atHand,
    client: { json, clock: { aheadMs: 0 } },
  };
  const channel = new PodChannel('local', {
    store,
    logger,
    clock: { now: () => world.now },
    clusters: { open: () => cluster, ifOpen: () => cluster },
    exportsOf: spans => spans.map(payload => ({ channel: 'otlp', payload })),
  });
  store.onRolloutChange((change, { outbox }) =>
    outbox.add(
      channel
        .lettersFor(change)
        .map(payload => ({ channel: channel.name, payload })),
      END,
    ),
  );

  const { running } = rolloutOf(1, { traceId: TRACE, createdAt: T0 });
  const rolloutAt = (progress: object, own: object = {}): any => {
    const base = {
      name: 'api',
      workload: 'api',
      state: 'Running',
      startedAt: T0,
      ...progress,
    };
    const step = {
      ...base,
      id: 'step',
      kind: 'apply',
      name: 'apply',
      role: 'deploy',
      ...leaf,
      ...own,
    };
    const children = [
      { ...base, id: 'workload', kind: 'workload', children: [step] },
    ];
    const target = { ...running.target, traits: { ownsObjects: true } };
    return { ...running, target, root: { ...running.root, children }, ...more };
  };
  await begin(store, running);
  let current = running;
  const change = async (progress: object, own?: object) => {
    const before = current;
    current = rolloutAt(progress, own);
    await store.transaction(each =>
      recordChange(each, before, current, snapshot),
    );
  };
  await change({});
  const claim = <T>(name: string) =>
    store.outbox.claim<T>(name, { limit: 999, now: 1, until: 1 });
  const postpone = jest.fn();
  const send = async (messages?: any[]) =>
    channel.send({
      messages: messages ?? (await claim<PodLetter>(channel.name)),
      signal: new AbortController().signal,
      done() {},
      drop() {},
      postpone,
    });
  const spans = async () => inTreeOrder(await store.traces.spansOf('r1'));
  return {
    ...{ store, world, json, logger, postpone, change, send, spans },
    end: (state = 'Succeeded', own?: object) =>
      change({ state, finishedAt: END }, own),
    letters: () => claim<PodLetter>(channel.name),
    exported: async () =>
      (await claim<any>('otlp')).map(({ payload }) => payload.spanId),
    pods: async () =>
      (await spans())
        .filter(({ name }) => name.startsWith('pod '))
        .map(
          ({ name, status, parentSpanId }) =>
            `${name} ${status} in ${parentSpanId}`,
        ),
    asked: () =>
      json.mock.calls.map(
        ([{ query }]) => query.fieldSelector ?? query.labelSelector,
      ),
  };
}

it('shows the failing and the slowest of many pods, though they are gone by then', async () => {
  const { world, end, send, pods, spans, asked } = await setUp(stamped(6));
  world.atHand = [
    ...[3, 20, 5, 12, 1].map(ready => aPod({ name: `took-${ready}`, ready })),
    aPod({
      name: 'bad',
      created: 29,
      containers: { api: waiting('ErrImagePull') },
    }),
    aPod({
      name: 'old',
      containers: { api: waiting('ErrImagePull') },
      metadata: OLD,
    }),
    aPod({
      name: 'canary',
      metadata: {
        ownerReferences: [{ kind: 'ReplicaSet', name: 'api-canary-5f' }],
      },
    }),
  ];
  await end('Failed');
  expect(asked()).toEqual([]);
  world.atHand = [];
  await send();
  expect(await pods()).toEqual([
    'pod bad error in workload',
    'pod took-20 ok in workload',
    'pod took-12 ok in workload',
  ]);
  expect(asked()).toEqual(
    ['bad', 'took-20', 'took-12'].map(name => `involvedObject.uid=uid-${name}`),
  );
  const workload = (await spans()).find(({ spanId }) => spanId === 'workload');
  expect(workload?.attributes['throughline.workload.pods']).toBe(6);
});

it('stores and exports each span once, though a letter is handled twice', async () => {
  const { world, end, send, letters, spans, exported } = await setUp(
    stamped(1),
  );
  world.atHand = [aPod({ ready: 9 })];
  await end();
  const messages = await letters();
  await send(messages);
  const first = await spans();
  expect(await letters()).toEqual([]);

  world.events = [anEvent(5, 'Pulled', pulled('4s'))];
  await send(messages);
  expect(await spans()).toEqual(first);
  const own = first.filter(({ attributes }) => attributes['k8s.pod.name']);
  expect(own.map(({ name }) => name)).toEqual([
    'pod api-1',
    'schedule',
    'start api',
    'ready',
  ]);
  expect(await exported()).toEqual(own.map(({ spanId }) => spanId));
});

it('queues nothing for a workload whose pods stay', async () => {
  const { world, end, letters } = await setUp({
    podGroups: [{ ...GROUP, traceparent: 'earlier', isExact: true, count: 1 }],
  });
  world.atHand = [aPod({ created: -60, ready: -50, metadata: OLD })];
  await end();
  expect(await letters()).toEqual([]);
});

it('lists the pods that something else made, where nothing watched them', async () => {
  const target = {
    cluster: 'local',
    namespace: 'shop-dev',
    metadata: {},
    traits: {},
  };
  const { world, end, send, pods, asked } = await setUp(
    { podGroups: [{ ...GROUP, count: 1 }] },
    { target },
  );
  await end();
  world.listed = [
    aPod({ name: 'new', ready: 4, metadata: OLD }),
    aPod({ name: 'earlier', created: -60, metadata: OLD }),
    aPod({ name: 'later', created: 33, metadata: OLD }),
  ];
  await send();
  expect(await pods()).toEqual(['pod new ok in workload']);
  expect(asked()).toEqual(['app=api', 'involvedObject.uid=uid-new']);
});

it("shows a pod that failed before its workload's step began, under the step that saw that", async () => {
  const { world, end, send, pods } = await setUp({
    role: 'delivery',
    podGroups: [{ ...GROUP, count: 1 }],
  });
  world.atHand = [
    aPod({ metadata: OLD, containers: { api: waiting('ErrImagePull') } }),
  ];
  await end('Failed');
  await send();
  expect(await pods()).toEqual(['pod api-1 error in step']);
});

it('looks again, once, if the watch or the events trail', async () => {
  const { world, end, send, letters, postpone, spans } = await setUp(
    stamped(1),
  );
  world.atHand = [aPod({ containers: { api: waiting('ContainerCreating') } })];
  await end();
  world.now = END + 500;
  const [message] = await letters();
  await send([message]);
  expect(postpone).toHaveBeenCalledWith([message], 1_500);

  world.atHand = [aPod({ ready: 29 })];
  await send([{ ...message, attempts: 1 }]);
  expect((await spans()).at(-1)).toMatchObject({
    name: 'ready',
    endedAt: T0 + 29_000,
  });
});

it('does without events that are forbidden', async () => {
  const { world, json, end, send, pods, logger } = await setUp(stamped(1));
  json.mockRejectedValue(new KubernetesError(403, {}));
  world.atHand = [aPod({ ready: 9 })];
  await end();
  await send();
  expect(await pods()).toEqual(['pod api-1 ok in workload']);
  expect(logger.error).not.toHaveBeenCalled();
});

it('waits for a cluster that is down, but not for ever', async () => {
  const { world, json, end, send, pods, postpone } = await setUp(stamped(1));
  json.mockRejectedValue(new Outage('it is down'));
  world.atHand = [aPod({ ready: 9 })];
  await end();
  await send();
  expect([postpone.mock.calls.length, await pods()]).toEqual([1, []]);
  world.now += 5 * 60_000;
  await send();
  expect(await pods()).toEqual(['pod api-1 ok in workload']);
});

it("does not let one namespace's fault hold up the next", async () => {
  const { world, json, end, send, letters, pods, postpone } = await setUp(
    stamped(1),
  );
  json.mockRejectedValueOnce(new TypeError('odd'));
  world.atHand = [aPod({ ready: 9 })];
  await end();
  const [letter] = await letters();
  const other = { ...letter, payload: { ...letter.payload, namespace: 'odd' } };
  await send([other, letter]);
  expect(postpone.mock.calls.map(([messages]) => messages)).toEqual([[other]]);
  expect(await pods()).toEqual(['pod api-1 ok in workload']);
});

it('exports nothing of a rollout that has been removed', async () => {
  const { store, world, end, send, exported, letters } = await setUp(
    stamped(1),
  );
  world.atHand = [aPod({ ready: 9 })];
  await end();
  const [message] = await letters();
  await send([
    { ...message, payload: { ...message.payload, rolloutId: 'gone' } },
  ]);
  expect([await exported(), await store.outbox.backlogs()]).toEqual([[], []]);
});

it('shows each attempt of a task, also one whose pod its Job has deleted', async () => {
  const { world, end, send, pods } = await setUp({
    role: 'check',
    kind: 'task',
    phase: 'pre-tasks',
    attributes: { 'k8s.job.name': 'second' },
  });
  const metadata = {
    annotations: { 'tracing.k8s.io/traceparent': traceparentOf(TRACE, 'step') },
  };
  const attempt = (name: string, state: object) =>
    aPod({
      name,
      metadata,
      restartPolicy: 'Never',
      containers: { api: { state } },
    });
  const departed = new DepartedPods();
  departed.changed(attempt('first', exit(1, 2, 1)), undefined);
  world.atHand = [
    aPod(),
    attempt('second', exit(3, 9)),
    ...departed.in('shop-dev'),
  ];
  await end();
  await send();
  expect(await pods()).toEqual([
    'pod first error in step',
    'pod second ok in step',
  ]);
});

it("shows a canary's pods as soon as they serve, and again if they then crash", async () => {
  const workloads = [
    { name: 'api', deployment: { metadata: { name: 'api-canary' } } },
  ];
  const { world, change, end, send, pods, letters } = await setUp(
    { role: 'strategy', kind: 'canary-step', workload: undefined },
    { plan: { workloads: [], canary: { workloads } } },
  );
  const metadata = {
    labels: { 'throughline.dev/track': 'canary' },
    ownerReferences: [{ kind: 'ReplicaSet', name: 'api-canary-5f' }],
  };
  const canary = (name: string, more: object) =>
    aPod({ name, metadata, ...more });
  world.atHand = [
    aPod({ ready: 1 }),
    canary('a', { ready: 5 }),
    canary('b', { ready: 4 }),
  ];
  const serving = { servingAt: T0 + 6_000 };
  await change({}, serving);
  await send();
  await change({ reason: 'measuring' }, serving);
  expect(await letters()).toEqual([]);

  const api = waiting('CrashLoopBackOff', {
    restartCount: 1,
    lastState: exit(4, 20, 1),
  });
  world.atHand[2] = canary('b', { containers: { api } });
  await end('Failed', serving);
  await send();
  expect((await pods()).sort()).toEqual([
    'pod a ok in step',
    'pod b error in step',
    'pod b ok in step',
  ]);
});
