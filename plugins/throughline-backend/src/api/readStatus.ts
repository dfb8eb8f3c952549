import {
  type AppStatus,
  type PendingPromotion,
  type Problem,
  type Rollout,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../config/Pipelines';
import type { Store } from '../database/Store';
import { nextPromotion } from '../engine/promotion/eligibility';
import { judgePlace } from '../engine/promotion/line';
import { namespaceOf } from '../engine/promotion/targetOf';
import type { Clusters } from '../kubernetes/Clusters';
import type { App } from '../model/apps';
import { ciWaitOf } from '../model/ciWaitOf';
import { nameAwaited } from '../model/cleanUps';
import { pipelineOf } from '../model/pipelineOf';
import type { Stage } from '../model/pipelines';
import { pendingView, policyView, waitView } from '../model/promotionViews';
import type { RolloutSummary } from '../model/rollouts/types';
import type { TraceUrl } from '../model/tracing/traceUrl';
import type { Clock } from '../runtime/Clock';
import { messageOf } from '../runtime/messageOf';
import { optionalIso } from '../runtime/time';
import { SCOPE } from '../runtime/version';
import { readLiveCanary } from './canaryView';
import { asFollowedWait, followsView } from './followsView';
import { nextRetry, nextRollback } from './nextSteps';
import { problemsOf } from './problemsOf';
import { leftBehindView, runningView } from './runningViews';
import {
  eventView,
  pauseView,
  rejectionView,
  releaseView,
  rolloutView,
} from './views';

export interface ReadServices {
  store: Store;
  pipelines: Pipelines;
  clusters: Clusters;
  traceUrl: TraceUrl;
  clock: Clock;
  /** Why this backend changes nothing. */
  halt?: Problem;
}

/** Its cost follows the number of stages, not the length of the history. */
export function readStatus(
  services: ReadServices,
  app: App,
): Promise<AppStatus> {
  return services.store.snapshot(store =>
    statusOf({ ...services, store }, app),
  );
}

async function statusOf(
  { store, pipelines, traceUrl, clock, halt }: ReadServices,
  app: App,
): Promise<AppStatus> {
  const newest = await store.releases.newest(app.name);
  const deployable =
    newest?.cause === 'discovery'
      ? await store.releases.newestDeployable(app.name)
      : newest;
  const pipeline = pipelineOf(app, newest) ?? 'default';
  const stages = pipelines.stagesOf(pipeline, app.name);
  const problems = [
    ...(halt ? [halt] : []),
    ...problemsOf(app, newest, stages ? undefined : pipeline),
  ];
  const records = await store.stages.ofApp(app.name);
  const removals = records.flatMap(({ stage, removal }) =>
    removal === undefined ? [] : [{ stage, reason: removal }],
  );

  const releases = new Map(newest && [[newest.id, newest]]);
  const view = async (
    rollout: RolloutSummary | undefined,
  ): Promise<Rollout | null> => {
    if (!rollout) return null;
    const release =
      releases.get(rollout.release) ??
      (await store.releases.get(app.name, rollout.release));
    releases.set(release.id, release);
    return rolloutView(rollout, release, traceUrl);
  };

  const now = clock.now();
  const line = await store.line.of({ app: app.name });
  const seen = await store.running.ofApps([app.name]);
  const statuses: StageStatus[] = [];
  for (const stage of stages ?? []) {
    const where = { app: app.name, stage: stage.name };
    const current = await store.rollouts.newest(where);
    const succeeded =
      current?.state === 'Succeeded'
        ? current
        : await store.rollouts.newest({ ...where, state: 'Succeeded' });
    const {
      release,
      reason,
      waits = [],
    } = await nextPromotion(store, {
      app,
      stage,
      newest: deployable,
      current,
      now,
    });
    const waiting: PendingPromotion[] = [];
    for (const pending of line.filter(entry => entry.stage === stage.name)) {
      const place = await judgePlace(
        { store, app, pipelines },
        stage.name,
        pending,
        now,
      );
      if (typeof place !== 'string')
        waiting.push(pendingView(pending, place.standing));
    }
    // One that is in line knows who asked, and so which approvals count.
    const waitingFor =
      waiting.find(pending => pending.release === release)?.waitingFor ??
      waits.map(waitView);
    const { namespace, fault } = tryNamespace(app, stage);
    const [pause] = await store.pauses.of(where);
    const [event] = await store.events.list(where, 1);
    const memory = records.find(each => each.stage === stage.name)?.memory;
    statuses.push({
      name: stage.name,
      after: stage.after,
      afterMode: stage.afterMode,
      promotion: stage.promotion,
      policy: policyView(stage.policy, app.entity.owner),
      driver: stage.driver.name,
      traits: stage.traits,
      cluster: stage.cluster,
      namespace,
      rollout: await view(current),
      lastSucceeded: await view(succeeded),
      next: fault
        ? { reason: fault }
        : {
            release,
            reason,
            waitingFor: waitingFor.length > 0 ? waitingFor : undefined,
          },
      rollback: await nextRollback({ store, app, clock }, stage, current),
      retry: await nextRetry({ store, app, clock }, stage, current),
      waiting: waiting.length > 0 ? waiting : undefined,
      ...runningView(
        seen.find(record => record.stage === stage.name),
        { cluster: stage.cluster, namespace },
      ),
      pause: pause && pauseView(pause),
      canary: await readLiveCanary(store, current, memory),
      wave: stage.wave?.name,
      leftRunning: memory && nameAwaited(memory),
      lastEvent: event && eventView(event),
      rejected:
        current &&
        rejectionView(
          current.release,
          await store.marks.of(app.name, [current.release]),
        ),
    });
  }
  return {
    app: app.name,
    backendVersion: SCOPE.version,
    entityRef: app.entity.ref,
    entityMissing: app.entity.missing,
    waitsForCi: asFollowedWait(ciWaitOf(app), app),
    follows:
      app.source.subscriptions &&
      followsView(app, (await store.following.of(app.name)).state),
    pipeline,
    source: {
      location: app.entity.source,
      commit: app.source.commit,
      readAt: optionalIso(app.source.readAt),
      problems,
    },
    release: newest
      ? releaseView(newest, await store.marks.of(app.name, [newest.id]))
      : null,
    stages: statuses,
    leftBehind: leftBehindView(
      seen.filter(
        ({ stage }) => !removals.some(removal => removal.stage === stage),
      ),
      statuses,
    ),
    decommissioning: removals.length > 0 ? removals : undefined,
  };
}

function tryNamespace(
  app: App,
  stage: Stage,
): { namespace?: string; fault?: string } {
  try {
    return { namespace: namespaceOf(app, stage) };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}
