import {
  aLetter,
  anEvent,
  aPod,
  at,
  exit,
  IMAGE,
  pulled,
  running,
  T0,
  waiting,
} from './__testUtils__/pods';
import { parseGoDuration } from './podEvents';
import type { PodLetter } from './PodLetter';
import { recordOf } from './PodRecord';
import { MAX_PARTS, podSpans } from './podSpans';

const spansOf = (
  pod: any,
  events: any[] = [],
  letter: Partial<PodLetter> = {},
) => podSpans(aLetter(letter), recordOf(pod), events);
const drawn = (spans: ReturnType<typeof spansOf>) =>
  spans.map(({ name, startedAt, endedAt, status, statusMessage }) =>
    [
      `${name.replace(IMAGE, 'IMAGE')} ${(startedAt - T0) / 1000}-${(endedAt - T0) / 1000}`,
      ...(status === 'ok'
        ? []
        : [status, statusMessage?.replace(IMAGE, 'IMAGE')]),
    ].join(': '),
  );
const FAILED = { outcome: 'Failed' } as const;
const PRESENT = 'Container image "x" already present on machine';

describe('a pod that gets ready', () => {
  const pod = aPod({
    scheduled: 2,
    init: { migrate: { state: exit(4, 9) }, sidecar: running(10) },
    containers: { api: running(18) },
    ready: 25,
  });
  const events = [
    anEvent(3, 'Pulled', PRESENT, 'migrate'),
    anEvent(10, 'Pulling'),
    anEvent(17, 'Pulled', pulled('5.25s', '7.125s')),
  ];

  it('has a span for each stretch, and the pull has its exact length', () => {
    const spans = spansOf(pod, events);
    expect(drawn(spans)).toEqual([
      'pod api-1 0-25',
      'schedule 0-2',
      'prepare 2-3',
      'init migrate 3-9',
      'start sidecar 9-10',
      'pull IMAGE 10-17.125',
      'start api 17.125-18',
      'ready 18-25',
    ]);
    expect(spans[3].attributes['throughline.image.present']).toBe(true);
    expect(spans[5].attributes).toEqual({
      team: 'payments',
      'throughline.span.kind': 'pod-pull',
      'throughline.state': 'Succeeded',
      'k8s.pod.name': 'api-1',
      'k8s.pod.uid': 'uid-api-1',
      'k8s.node.name': 'node-1',
      'k8s.replicaset.name': 'api-5f',
      'k8s.container.name': 'api',
      'container.image.name': 'registry.example.com:5000/api',
      'throughline.image': IMAGE,
      'throughline.image.pull_seconds': 5.25,
      'throughline.image.queued_seconds': 1.875,
      'throughline.image.bytes': 4096,
    });
  });

  it('has the same ids with and without its events', () => {
    const bare = spansOf(pod);
    expect(drawn(bare).slice(2)).toEqual([
      'init migrate 2-9',
      'start sidecar 9-10',
      'start api 10-18',
      'ready 18-25',
    ]);
    const ids = spansOf(pod, events).map(({ spanId }) => spanId);
    expect(new Set(ids).size).toBe(8);
    expect(ids).toEqual(
      expect.arrayContaining(bare.map(({ spanId }) => spanId)),
    );
  });

  it.each<[string, any[], string]>([
    ['with no Pulling event', [anEvent(9, 'Pulled', pulled('2.5s'))], '6.5-9'],
    ['with no Pulled event', [anEvent(3, 'Pulling')], '3-10'],
    [
      'of an old kubelet',
      [
        anEvent(
          9,
          'Pulled',
          `Successfully pulled image "${IMAGE}" in 1.500000001s`,
        ),
      ],
      '7.5-9',
    ],
    [
      'in an aggregated event',
      [
        {
          ...anEvent(
            1,
            'Pulled',
            `(combined from similar events): ${pulled('2s')}`,
          ),
          lastTimestamp: at(9),
        },
      ],
      '7-9',
    ],
    [
      'that worked at the second try',
      [
        anEvent(1, 'Pulling'),
        anEvent(2, 'Failed', `Failed to pull image "${IMAGE}": timeout`),
        anEvent(9, 'Pulled', pulled('1s')),
      ],
      '1-9',
    ],
    [
      'that a restart repeated',
      [
        anEvent(25, 'Pulled', pulled('20ms')),
        anEvent(9, 'Pulled', pulled('4s')),
      ],
      '5-9',
    ],
  ])('shows a pull %s', (_, some, period) => {
    expect(drawn(spansOf(aPod({ ready: 10 }), some))).toContain(
      `pull IMAGE ${period}`,
    );
  });

  it('keeps the longest stretches of very many containers', () => {
    const containers = Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [
        `c${n}`,
        running(n === 39 ? 9 : 0),
      ]),
    );
    const spans = drawn(spansOf(aPod({ containers, ready: 9 })));
    expect(spans).toHaveLength(1 + MAX_PARTS);
    expect(spans.slice(-2)).toEqual(['start c39 0-9', 'ready 9-9']);
  });
});

describe('a pod that fails', () => {
  const crashing = waiting('CrashLoopBackOff', {
    restartCount: 3,
    lastState: exit(20, 21, 1),
  });
  const crash = (name: string) =>
    `error: the pod has container ${name}, which crashes with exit code 1 (CrashLoopBackOff, restart 3)`;
  it.each<[string, object, any[], string]>([
    [
      'no node has room',
      { scheduled: 'never' },
      [],
      'schedule 0-30: error: the pod cannot be scheduled: 0/3 nodes are available: 3 Insufficient cpu.',
    ],
    [
      'a volume is missing',
      { containers: { api: waiting('ContainerCreating') } },
      [anEvent(1, 'FailedMount', 'secret "tls" not found', '')],
      'prepare 0-30: error: the pod waits for a volume: secret "tls" not found',
    ],
    [
      'its image is missing',
      { containers: { api: waiting('ImagePullBackOff') } },
      [
        anEvent(1, 'Pulling'),
        anEvent(2, 'Failed', `Failed to pull image "${IMAGE}": not found`),
      ],
      'pull IMAGE 1-30: error: the pod cannot pull image IMAGE: not found',
    ],
    [
      'its image is missing, and so are its events',
      { containers: { api: waiting('ErrImagePull') } },
      [],
      "pull IMAGE 0-30: error: the pod cannot pull image IMAGE (ErrImagePull); check its name and tag, and the namespace's pull secret",
    ],
    [
      'its pull ends too late',
      { containers: { api: waiting('ContainerCreating') } },
      [anEvent(1, 'Pulling'), anEvent(31, 'Pulled', pulled('30s'))],
      'pull IMAGE 1-30: error: still waiting for image IMAGE',
    ],
    [
      'an init container crashes',
      {
        init: { migrate: crashing },
        containers: { api: waiting('PodInitializing') },
      },
      [],
      `init migrate 0-30: ${crash('migrate')}`,
    ],
    [
      "a task's init container fails",
      {
        restartPolicy: 'Never',
        init: { fetch: { state: exit(1, 4, 2) } },
        containers: { api: waiting('PodInitializing') },
      },
      [],
      'init fetch 0-4: error: the pod has container fetch, which exited with code 2',
    ],
    [
      'its container cannot be made',
      { containers: { api: waiting('RunContainerError') } },
      [],
      'start api 0-30: error: the pod cannot start container api (RunContainerError); kubectl describe pod says why',
    ],
    [
      'it crashes',
      { containers: { api: crashing } },
      [anEvent(2, 'Started')],
      `ready 2-30: ${crash('api')}`,
    ],
    [
      'it is ready between crashes',
      {
        ready: 9,
        containers: {
          api: running(9, {
            ready: true,
            restartCount: 1,
            lastState: exit(1, 8, 3),
          }),
        },
      },
      [],
      'ready 1-30: error: the pod has container api, which exited with code 3',
    ],
    [
      'its probe fails',
      { containers: { api: running(1) } },
      [anEvent(2, 'Unhealthy', 'Readiness probe failed: s3cret')],
      'ready 1-30: error: still waiting for the readiness probe of container api, which had failed',
    ],
    [
      'its task fails',
      { restartPolicy: 'Never', containers: { api: { state: exit(1, 7, 1) } } },
      [],
      'run 1-7: error: the pod has container api, which exited with code 1',
    ],
  ])('ends where it stuck if %s', (_, shape, events, last) => {
    const spans = spansOf(aPod(shape), events, FAILED);
    expect(drawn(spans).at(-1)).toBe(last);
    expect(spans.filter(({ status }) => status === 'error')).toEqual([
      spans[0],
      spans.at(-1),
    ]);
    expect(spans[0].statusMessage).toBe(spans.at(-1)!.statusMessage);
    expect(JSON.stringify(spans)).not.toMatch(/s3cret|last words/);
  });

  it('has not failed if its rollout was superseded first', () => {
    const spans = spansOf(aPod(), [], { outcome: 'Superseded' });
    expect(drawn(spans).at(-1)).toBe(
      'ready 0-30: unset: still waiting for its containers to be ready',
    );
    expect(spans[0].attributes['throughline.state']).toBe('Superseded');
  });

  it("is no failure where it was only to pull a CronJob's image", () => {
    const terminated = {
      exitCode: 128,
      reason: 'StartError',
      startedAt: '1970-01-01T00:00:00Z',
      finishedAt: at(5),
    };
    const pod = aPod({
      restartPolicy: 'Never',
      containers: { api: { state: { terminated } } },
    });
    const events = [anEvent(4, 'Pulled', pulled('3s'))];
    expect(drawn(podSpans(aLetter(), recordOf(pod, true), events))).toEqual([
      'pod api-1 0-4',
      'schedule 0-0',
      'prepare 0-1',
      'pull IMAGE 1-4',
    ]);
  });
});

describe('clocks', () => {
  const startOf = (server: number, node: number) =>
    [
      aPod({
        created: server,
        scheduled: server + 1,
        admitted: node + 1,
        containers: { api: running(node + 6) },
        ready: node + 10,
      }),
      [
        anEvent(node + 2, 'Pulling'),
        anEvent(node + 5, 'Pulled', pulled('3.5s')),
      ],
    ] as [any, any[]];

  it.each([
    ['agree', 0, 0],
    ['of the cluster are ahead', 300, 300],
    ['of the cluster are behind', -300, -300],
    ['of the node is ahead', 0, 60],
    ['of the node is behind', 0, -60],
  ])('give the same spans if they %s', (_, server, node) => {
    const letter = { until: T0 + 10_000, aheadMs: server * 1000 };
    expect(drawn(spansOf(...startOf(server, node), letter))).toEqual([
      'pod api-1 0-10',
      'schedule 0-1',
      'prepare 1-2',
      'pull IMAGE 2-5.5',
      'start api 5.5-6',
      'ready 6-10',
    ]);
  });

  it('keep the length of a pull that began and ended within one second', () => {
    const spans = spansOf(
      aPod({ ready: 0 }),
      [anEvent(0, 'Pulling'), anEvent(0, 'Pulled', pulled('250ms'))],
      { from: T0 + 400, madeAt: T0 + 400, until: T0 + 900 },
    );
    expect(drawn(spans)).toContain('pull IMAGE 0.4-0.65');
  });

  it("cut a pod that something else made before the workload's span, and say how long it took", () => {
    const spans = spansOf(...startOf(0, 0), {
      from: T0 + 4_000,
      madeAt: undefined,
    });
    expect(drawn(spans).slice(0, 4)).toEqual([
      'pod api-1 4-10',
      'schedule 4-4',
      'prepare 4-4',
      'pull IMAGE 4-5.5',
    ]);
    expect(
      spans.map(({ attributes }) => attributes['throughline.uncut_seconds']),
    ).toEqual([10, 1, 1, 3.5, undefined, undefined]);
  });

  it('never put a span outside its parent, whatever they say', () => {
    const offsets = [-500, -7, -1, 0, 1, 7, 500];
    const breaches = [];
    for (const server of offsets)
      for (const node of offsets)
        for (const lengthMs of [0, 700, 4_000, 60_000])
          for (const madeAt of [undefined, T0 + 300]) {
            const [from, until] = [T0 + 300, T0 + 300 + lengthMs];
            const [pod, ...parts] = spansOf(...startOf(server, node), {
              from,
              until,
              madeAt,
            });
            for (const { startedAt, endedAt } of parts) {
              const times = [
                from,
                pod.startedAt,
                startedAt,
                endedAt,
                pod.endedAt,
                until,
              ];
              if (
                !times.every(
                  (time, n) =>
                    Number.isInteger(time) && time >= (times[n - 1] ?? 0),
                )
              )
                breaches.push({ server, node, lengthMs, madeAt, times });
            }
          }
    expect(breaches).toEqual([]);
  });
});

it.each([
  ['0s', 0],
  ['812ms', 812],
  ['1.204s', 1_204],
  ['2m3.5s', 123_500],
  ['1h0m0s', 3_600_000],
  ['950.5µs', 1],
  ['', undefined],
  ['3 seconds', undefined],
  ['1s.', undefined],
])('reads the duration %j', (text, ms) => {
  expect(parseGoDuration(text)).toBe(ms);
});
