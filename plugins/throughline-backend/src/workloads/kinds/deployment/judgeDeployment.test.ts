import { withoutOutput } from '../../readiness/diagnose';
import { judgeDeployment } from './judgeDeployment';

const NOW = Date.parse('2030-01-01T00:10:00Z');
const labels = { 'throughline.dev/workload': 'api' };
const stamped = (trace: string) => ({
  labels,
  annotations: { 'tracing.k8s.io/traceparent': trace },
});
const pod = (trace: string, status: object = {}, more: object = {}) => ({
  metadata: { name: `api-${trace}`, ...stamped(trace), ...more },
  status,
});

function judge(status: object, pods: object[] = [], generation = 1) {
  const deployment: any = {
    metadata: { generation },
    spec: { replicas: 1, template: { metadata: stamped('new') } },
    status: { observedGeneration: 1, ...status },
  };
  return judgeDeployment({
    deployment,
    pods: pods as any,
    since: NOW - 60_000,
    now: NOW,
    maxRestarts: 3,
  });
}
const DONE = { replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
const ROLLING = { replicas: 2, updatedReplicas: 1, availableReplicas: 1 };
const crashed = (reason: string, finishedAt: string) => ({
  containerStatuses: [
    {
      name: 'api',
      ready: false,
      restartCount: 3,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { exitCode: 137, reason, finishedAt } },
    },
  ],
});

describe('a Deployment', () => {
  it('is not judged by a status from before the change', () => {
    expect(judge(DONE, [], 2).outcome).toBe('waiting');
  });

  it('is done only when the old pods have gone, or outstayed their grace period', () => {
    const stopping = (deletionTimestamp: string) =>
      judge(DONE, [pod('old', {}, { deletionTimestamp })]);
    expect(stopping('2030-01-01T00:10:30Z')).toMatchObject({
      outcome: 'waiting',
      wakeAt: NOW + 30_000,
    });
    expect(stopping('2030-01-01T00:09:59Z').outcome).toBe('done');
  });

  it('fails for a new pod that runs out of memory, and names that', () => {
    expect(
      judge(ROLLING, [
        pod('new', crashed('OOMKilled', '2030-01-01T00:09:50Z')),
      ]),
    ).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('runs out of memory'),
    });
  });

  it('does not fail for an old pod that crashes, nor for crashes from before this attempt', () => {
    expect(
      judge(ROLLING, [pod('old', crashed('Error', '2030-01-01T00:09:50Z'))])
        .outcome,
    ).toBe('waiting');
    expect(
      judge(ROLLING, [pod('new', crashed('Error', '2030-01-01T00:01:00Z'))])
        .outcome,
    ).toBe('waiting');
  });
});

it.each([
  [
    'Unhealthy',
    'Readiness probe failed: HTTP probe failed with statuscode: 500',
    'Readiness probe failed: HTTP probe failed with statuscode: 500',
  ],
  [
    'Unhealthy',
    'Liveness probe failed: dial tcp 10.0.0.1:80: connect: connection refused',
    'Liveness probe failed: connection refused',
  ],
  [
    'Unhealthy',
    'Liveness probe failed: password hunter2 was wrong',
    'Liveness probe failed',
  ],
  [
    'Failed',
    'Error: exec: "run hunter2": executable file not found',
    'The container could not be started',
  ],
  ['FailedScheduling', '0/1 nodes are available', '0/1 nodes are available'],
])(
  "keeps a container's own words out of the event %s: %s",
  (reason, message, kept) => {
    expect(withoutOutput(reason, message)).toBe(kept);
  },
);
