import type * as api from '@throughline/backstage-plugin-common';
import type { StageEvent } from '../database/EventTable';
import type { Pause } from '../database/PauseTable';
import type { Mark } from '../model/promotion';
import type { Release, Snapshot } from '../model/releases/types';
import { versionOf } from '../model/releases/versionOf';
import { mergeMetadata } from '../model/rollouts/metadata';
import {
  attemptsOf,
  deployStepOf,
  isCheck,
  isDelivery,
  leavesOf,
  walk,
} from '../model/rollouts/tree';
import type {
  CheckStep,
  DeliveryStep,
  Rollout,
  RolloutSummary,
} from '../model/rollouts/types';
import type { TraceUrl } from '../reporting/telemetry/traceUrl';
import { decisionView, verdictView } from './promotionViews';
import { iso, optionalIso } from './time';

// What is stored may change shape with a migration; what these return may only grow.

function workloadsView(snapshot: Snapshot): api.ReleasedWorkload[] {
  return snapshot.workloads.map(({ name, image, request, commit }) => ({
    name,
    image,
    version: versionOf(snapshot, name).version,
    traceparent: request?.traceparent,
    origin: snapshot.definition.workloads.find(
      workload => workload.name === name,
    )?.origin,
    commit,
  }));
}

export function rejectionView(
  id: number,
  marks: Mark[],
): api.Verdict | undefined {
  const rejection = marks.find(
    ({ kind, release }) => kind === 'rejected' && release === id,
  );
  return rejection && verdictView(rejection);
}

export function releaseView(
  { id, createdAt, cause, createdBy, snapshot }: Release,
  marks: Mark[],
): api.Release {
  const { commit, traceparent, artifacts, metadata } = snapshot;
  return {
    id,
    createdAt: iso(createdAt),
    cause,
    version: snapshot.definition.matrix?.version,
    createdBy,
    commit,
    offBranch: snapshot.offBranch,
    traceparent,
    workloads: workloadsView(snapshot),
    artifacts,
    metadata,
    rejected: rejectionView(id, marks),
  };
}

export function rolloutView(
  rollout: RolloutSummary,
  { snapshot }: Release,
  traceUrl: TraceUrl,
): api.Rollout {
  const { id, stage, release, state, reason, traceId, promotedBy } = rollout;
  return {
    id,
    stage,
    release,
    state,
    reason,
    traceId,
    createdAt: iso(rollout.createdAt),
    finishedAt: optionalIso(rollout.finishedAt),
    promotedBy,
    decision: rollout.decision && decisionView(rollout.decision),
    traceUrl: traceUrl(rollout),
    warnings: rollout.warnings,
    workloads: workloadsView(snapshot),
  };
}

export function rolloutDetailView(
  rollout: Rollout,
  release: Release,
  marks: Mark[],
  traceUrl: TraceUrl,
): api.RolloutDetail {
  const { target, root } = rollout;
  const steps = walk(root).map(({ step }) => step);
  const deliveries = steps.filter(isDelivery);
  return {
    rollout: rolloutView(rollout, release, traceUrl),
    release: releaseView(release, marks),
    cluster: target.cluster,
    namespace: target.namespace,
    metadata: mergeMetadata(release.snapshot, target),
    workloads: workloadsView(release.snapshot).map(
      ({ name, image, version }) => {
        const { state, reason } =
          steps.find(step => step.kind === 'workload' && step.name === name) ??
          root;
        const deploy = deployStepOf(root, name);
        return {
          name,
          image,
          version,
          state,
          reason,
          metadata: mergeMetadata(release.snapshot, target, name),
          diagnosis: deploy?.diagnosis,
          object:
            deploy?.kind === 'observe'
              ? `${deploy.subject.kind}/${deploy.subject.name}`
              : undefined,
        };
      },
    ),
    checks: leavesOf(root).filter(isCheck).map(checkView),
    deliveries:
      deliveries.length > 0 ? deliveries.map(deliveryView) : undefined,
  };
}

function deliveryView(step: DeliveryStep): api.Delivery {
  const { id, kind, name, state, reason, url } = step;
  return {
    id,
    kind,
    name,
    state,
    reason,
    url,
    startedAt: optionalIso(step.startedAt),
    finishedAt: optionalIso(step.finishedAt),
  };
}

function checkView(step: CheckStep): api.Check {
  const { id, kind, name, workload, phase, state, reason, blocking, needs } =
    step;
  return {
    id,
    kind,
    name,
    workload,
    phase,
    state,
    reason,
    attempts: attemptsOf(step),
    startedAt: optionalIso(step.startedAt),
    finishedAt: optionalIso(step.finishedAt),
    blocking,
    needs,
    objectives: step.kind === 'evaluation' ? step.measurements : undefined,
  };
}

export function pauseView({ by, source, reason, since }: Pause): api.Pause {
  return { by, source, reason, since: iso(since) };
}

export function eventView({
  id,
  stage,
  time,
  kind,
  message,
}: StageEvent): api.StageEvent {
  return { id: String(id), stage, time: iso(time), kind, message };
}
