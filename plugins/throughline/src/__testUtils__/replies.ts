import type {
  AwaitedApproval,
  Check,
  DriverTraits,
  Release,
  Rollout,
  RunningWorkload,
  Span,
  StageStatus,
} from '@throughline/backstage-plugin-common';

export const START = Date.parse('2026-03-01T10:00:00Z');

export const APPLIES: DriverTraits = {
  promotable: true,
  ownsObjects: true,
  rendersSpecs: true,
};

export const OBSERVES: DriverTraits = {
  promotable: false,
  ownsObjects: false,
  rendersSpecs: false,
};

export function at(seconds: number): string {
  return new Date(START + seconds * 1_000).toISOString();
}

export function aRelease(id: number): Release {
  return {
    id,
    createdAt: at(0),
    cause: 'request',
    commit: 'c0ffee1234567890c0ffee1234567890c0ffee12',
    workloads: [
      { name: 'api', image: `shop/api:1.${id}.0`, version: `1.${id}.0` },
    ],
    artifacts: {},
    metadata: {},
  };
}

export function aRollout(
  stage: string,
  release: number,
  rest: Partial<Rollout> = {},
): Rollout {
  return {
    id: `${stage}-${release}`,
    stage,
    release,
    state: 'Succeeded',
    reason: 'Every workload is ready.',
    traceId: `trace-of-${stage}-${release}`,
    createdAt: at(0),
    workloads: aRelease(release).workloads,
    ...rest,
  };
}

export function aStage(
  name: string,
  rest: Partial<StageStatus> = {},
): StageStatus {
  return {
    name,
    after: [],
    promotion: 'automatic',
    traits: APPLIES,
    cluster: 'local',
    namespace: `shop-${name}`,
    rollout: null,
    lastSucceeded: null,
    next: { reason: 'There is no release to promote.' },
    ...rest,
  };
}

/** The part of a stage's status that says that it runs a release, in good health. */
export function runs(
  release: number,
  rest: Partial<RunningWorkload> = {},
): Pick<StageStatus, 'running' | 'runningRelease' | 'health'> {
  const workload: RunningWorkload = {
    workload: 'api',
    images: [aRelease(release).workloads[0].image],
    ready: 2,
    desired: 2,
    release,
    state: 'healthy',
    reason: '2 of 2 pods are ready.',
    ...rest,
  };
  return {
    running: [workload],
    runningRelease: workload.release,
    health: { state: workload.state, reason: workload.reason },
  };
}

export function aCheck(name: string, rest: Partial<Check> = {}): Check {
  return {
    id: name,
    kind: 'task',
    role: rest.kind === 'evaluation' ? 'evaluation' : 'task',
    name,
    phase: 'pre-tasks',
    state: 'Succeeded',
    reason: 'It exited with 0.',
    attempts: 1,
    ...rest,
  };
}

export function aSpan(name: string, rest: Partial<Span> = {}): Span {
  return {
    spanId: name,
    parentSpanId: null,
    name,
    startTime: at(0),
    endTime: at(10),
    status: 'ok',
    attributes: {},
    links: [],
    ...rest,
  };
}

export function anApproval(
  stage: string,
  release: number,
  rest: Partial<AwaitedApproval> = {},
): AwaitedApproval {
  return {
    app: 'shop',
    entityRef: 'component:default/shop',
    stage,
    groups: ['group:default/sre'],
    count: 1,
    pending: {
      release,
      since: at(0),
      requestedBy: 'user:default/ana',
      approvals: [],
      waitingFor: [{ kind: 'approval', message: 'It needs 1 approval.' }],
    },
    ...rest,
  };
}
