import type { PodLetter } from '../PodLetter';

export const T0 = Date.parse('2027-01-01T00:00:00Z');
export const TRACE = 'c1'.repeat(16);
export const STAMP = `00-${TRACE}-${'d2'.repeat(8)}-01`;
export const IMAGE = 'registry.example.com:5000/api:2';

/** As Kubernetes writes it, with no fraction. */
export const at = (seconds: number) =>
  new Date(T0 + seconds * 1000).toISOString().replace(/\.\d+Z/, 'Z');

export const running = (seconds: number, more: object = {}) => ({
  state: { running: { startedAt: at(seconds) } },
  ...more,
});
export const exit = (from: number, to: number, exitCode = 0) => ({
  terminated: {
    startedAt: at(from),
    finishedAt: at(to),
    exitCode,
    reason: exitCode ? 'Error' : 'Completed',
    message: 'last words',
  },
});
export const waiting = (reason: string, more: object = {}) => ({
  state: { waiting: { reason, message: 'sh -c s3cret' } },
  ...more,
});

interface Shape {
  name?: string;
  created?: number;
  scheduled?: number | 'never';
  admitted?: number;
  ready?: number;
  init?: Record<string, object>;
  containers?: Record<string, object>;
  restartPolicy?: string;
  metadata?: object;
}

/** A pod of the Deployment `api`. Times are in seconds from T0. */
export function aPod({
  name = 'api-1',
  created = 0,
  scheduled = created,
  admitted,
  ready,
  init = {},
  containers = { api: running(ready ?? created) },
  restartPolicy = 'Always',
  metadata,
}: Shape = {}): any {
  const specs = (all: object) =>
    Object.keys(all).map(each => ({
      name: each,
      image: each === 'api' ? IMAGE : `${each}:1`,
      ...(each === 'sidecar' && { restartPolicy: 'Always' }),
    }));
  const statuses = (all: Record<string, object>) =>
    specs(all).map(spec => ({ ...spec, restartCount: 0, ...all[spec.name] }));
  const since = (type: string, seconds: number) => ({
    type,
    status: 'True',
    lastTransitionTime: at(seconds),
  });
  return {
    metadata: {
      name,
      uid: `uid-${name}`,
      namespace: 'shop-dev',
      creationTimestamp: at(created),
      labels: { app: 'api' },
      annotations: { 'tracing.k8s.io/traceparent': STAMP },
      ownerReferences: [
        { kind: 'ReplicaSet', name: 'api-5f', controller: true },
      ],
      ...metadata,
    },
    spec: {
      nodeName: scheduled === 'never' ? undefined : 'node-1',
      restartPolicy,
      initContainers: specs(init),
      containers: specs(containers),
    },
    status:
      scheduled === 'never'
        ? {
            conditions: [
              {
                type: 'PodScheduled',
                status: 'False',
                reason: 'Unschedulable',
                message: '0/3 nodes are available: 3 Insufficient cpu.',
              },
            ],
          }
        : {
            startTime: at(admitted ?? scheduled),
            conditions: [
              since('PodScheduled', scheduled),
              ...(ready === undefined ? [] : [since('Ready', ready)]),
            ],
            initContainerStatuses: statuses(init),
            containerStatuses: statuses(containers),
          },
  };
}

export function anEvent(
  seconds: number,
  reason: string,
  message = '',
  container = 'api',
  pod = 'api-1',
): any {
  return {
    metadata: {},
    reason,
    message,
    firstTimestamp: at(seconds),
    lastTimestamp: at(seconds),
    involvedObject: {
      uid: `uid-${pod}`,
      fieldPath: container ? `spec.containers{${container}}` : undefined,
    },
  };
}

export const pulled = (own: string, total = own) =>
  `Successfully pulled image "${IMAGE}" in ${own} (${total} including waiting). Image size: 4096 bytes.`;

export function aLetter(more: Partial<PodLetter> = {}): PodLetter {
  return {
    groups: [],
    traceId: TRACE,
    outcome: 'Succeeded',
    since: T0,
    from: T0,
    madeAt: T0,
    until: T0 + 30_000,
    aheadMs: 0,
    rolloutId: 'r1',
    app: 'shop',
    stage: 'dev',
    namespace: 'shop-dev',
    parentSpanId: 'workload',
    attributes: { team: 'payments' },
    pods: [],
    isPartial: false,
    ...more,
  };
}
