import type * as api from '@throughline/backstage-plugin-common';
import type { StageEvent } from '../database/EventTable';
import type { Pause } from '../database/PauseTable';
import { weightStepsOf } from '../model/canary/steps';
import type { Mark, ReleaseVerdict } from '../model/promotion';
import { decisionView, verdictView } from '../model/promotionViews';
import { imageOfContainer, requestKeyOf } from '../model/releases/containers';
import { inStage } from '../model/releases/inStage';
import { UNPINNED } from '../model/releases/pins';
import type { Release, Snapshot } from '../model/releases/types';
import { versionOf } from '../model/releases/versionOf';
import { changedNothing } from '../model/rollouts/changedNothing';
import { typeOf } from '../model/objects';
import { kindNameOf, listOf } from '../model/rollouts/checkLists';
import { mergeMetadata } from '../model/rollouts/metadata';
import type { CheckStep, DeliveryStep } from '../model/rollouts/steps';
import {
  deployStepsOf,
  isCheck,
  isDelivery,
  leavesOf,
  walk,
} from '../model/rollouts/tree';
import type { Rollout, RolloutSummary } from '../model/rollouts/types';
import type { TraceUrl } from '../model/tracing/traceUrl';
import { iso, optionalIso } from '../runtime/time';
import { manifestsView } from './manifestsView';

// What is stored may change shape with a migration; what these return may only grow.

function workloadsView(snapshot: Snapshot): api.ReleasedWorkload[] {
  return snapshot.workloads.map(({ name, image, request, commit }) => ({
    name,
    image,
    version: versionOf(snapshot, name).version,
    traceparent: request?.traceparent,
    origin:
      snapshot.definition.workloads.find(workload => workload.name === name)
        ?.origin ?? versionOf(snapshot, name).origin,
    commit,
    containers: containersView(snapshot, name),
  }));
}

function containersView(
  snapshot: Snapshot,
  name: string,
): api.ReleasedWorkload['containers'] {
  const workload = snapshot.definition.workloads.find(one => one.name === name);
  if (!workload?.containers || workload.containers.length < 2) return undefined;
  const version = versionOf(snapshot, name);
  return workload.containers.map(container => ({
    name: container.name,
    key: requestKeyOf(workload, container),
    image: imageOfContainer(workload, version, container).image,
  }));
}

function imagesView({ images }: Snapshot): api.ReleasedImage[] | undefined {
  return images?.map(({ image, digest, unpinned }) => ({
    image,
    digest,
    unpinned: unpinned && UNPINNED[unpinned],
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

export function releaseVerdictsView(
  verdicts: ReleaseVerdict[],
): api.ReleaseVerdict[] | undefined {
  return verdicts.length > 0
    ? verdicts.map(verdict => ({ ...verdict, time: iso(verdict.time) }))
    : undefined;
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
    images: imagesView(snapshot),
    manifests: manifestsView(snapshot.definition),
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
    workloads: workloadsView(inStage(snapshot, rollout.stage)),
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
    changedNothing: changedNothing(rollout) || undefined,
    cluster: target.cluster,
    namespace: target.namespace,
    metadata: mergeMetadata(release.snapshot, target),
    workloads: workloadsView(inStage(release.snapshot, rollout.stage)).map(
      ({ name, image, version }) => {
        const { state, reason } =
          steps.find(step => step.kind === 'workload' && step.name === name) ??
          root;
        const deploys = deployStepsOf(root, name);
        const subject = deploys.at(0)?.subject;
        return {
          name,
          image,
          version,
          state,
          reason,
          metadata: mergeMetadata(release.snapshot, target, name),
          diagnosis:
            deploys.find(step => step.diagnosis)?.diagnosis ??
            weightStepsOf(root).find(
              ({ diagnosed }) => diagnosed?.workload === name,
            )?.diagnosed?.diagnosis,
          object: subject && `${subject.kind}/${subject.name}`,
        };
      },
    ),
    checks: leavesOf(root).filter(isCheck).map(checkView),
    deliveries:
      deliveries.length > 0 ? deliveries.map(deliveryView) : undefined,
  };
}

/** A step's URL may come from a module or a Git host, and a link with another scheme could run as script. */
function webUrlOf({ url }: { url?: string }): string | undefined {
  const parsed = url && URL.canParse(url) ? new URL(url) : undefined;
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.href : undefined;
}

export function deliveryView(step: DeliveryStep): api.Delivery {
  const { id, kind, title, name, state, reason, awaitsPerson } = step;
  return {
    id,
    kind,
    title,
    name,
    state,
    reason,
    url: webUrlOf(step),
    awaitsPerson,
    startedAt: optionalIso(step.startedAt),
    finishedAt: optionalIso(step.finishedAt),
  };
}

export function checkView(step: CheckStep): api.Check {
  const { id, name, workload, phase, state, reason, blocking, needs } = step;
  return {
    id,
    kind: kindNameOf(step),
    role: listOf(step).kind,
    name,
    workload,
    phase,
    state,
    reason,
    url: webUrlOf(step),
    attempts: step.attemptCount,
    startedAt: optionalIso(step.startedAt),
    finishedAt: optionalIso(step.finishedAt),
    blocking,
    needs,
    hook: step.hook && {
      manifests: step.hook.chart,
      event: step.hook.event,
      object: `${typeOf(step.hook.kind).name}/${name}`,
    },
    objectives: step.measurements,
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
