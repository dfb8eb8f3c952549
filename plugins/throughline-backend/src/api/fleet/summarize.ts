import type { AppSummary } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import { hasSourceErrors, type App } from '../../model/apps';
import { ciWaitOf } from '../../model/ciWaitOf';
import type { StageKey } from '../../model/stages';
import { iso } from '../../runtime/time';
import { healthView } from '../runningViews';

/** For a page of apps. */
export async function summarize(
  store: Store,
  pipelines: Pipelines,
  apps: App[],
): Promise<AppSummary[]> {
  if (apps.length === 0) return [];
  const names = apps.map(({ name }) => name);
  const byApp = <T extends { app: string }>(rows: T[]) =>
    Map.groupBy(rows, ({ app }) => app);
  const current = byApp(await store.fleet.current(names));
  const lines = byApp(await store.fleet.lines(names));
  const running = byApp(await store.running.summaries(names));
  const pauses = await store.fleet.paused(names);
  const paused = flagFor(pauses);
  const pausesOf = byApp(pauses);
  const rejected = flagFor(await store.fleet.runningRejected(names));
  const cannotFollow = await store.fleet.cannotFollow(names);
  return apps.map(app => {
    const { name, entity, source } = app;
    const rollouts = current.get(name) ?? [];
    const order =
      pipelines
        .stagesOf(rollouts.at(0)?.pipeline ?? '', name)
        ?.map(stage => stage.name) ?? [];
    const isRemoved = (stage: string) => !order.includes(stage);
    const rank = (stage: string) =>
      isRemoved(stage) ? order.length : order.indexOf(stage);
    const seenIn = (stage: string) => {
      const seen = running.get(name)?.find(other => other.stage === stage);
      return (
        seen && {
          health: healthView(seen),
          runningRelease: seen.release,
          runsNothing:
            (!seen.hasWorkloads &&
              !['unknown', 'unreachable'].includes(seen.state)) ||
            undefined,
          rejected: rejected(name, stage),
          leftBehind:
            seen.hasLeftBehind ||
            (seen.hasWorkloads && isRemoved(stage)) ||
            undefined,
        }
      );
    };
    const waiting = [
      ...Map.groupBy(lines.get(name) ?? [], ({ stage }) => stage),
    ].map(([stage, [{ release, waits }]]) => ({
      stage,
      release,
      waitingFor: waits
        .filter(({ until }) => until === undefined)
        .map(({ kind }) => kind),
    }));
    const pausedUnused = [
      ...new Set(pausesOf.get(name)?.map(({ stage }) => stage)),
    ].filter(
      stage =>
        !rollouts.some(rollout => rollout.stage === stage) &&
        pipelines.allStagesOf(name).some(known => known.name === stage),
    );
    return {
      app: name,
      entityRef: entity.ref,
      entityMissing: entity.missing,
      waitsForCi: ciWaitOf(app) && true,
      owner: entity.owner,
      discovered: rollouts.some(({ traits }) => !traits.promotable),
      stages: rollouts
        .sort((a, b) => rank(a.stage) - rank(b.stage))
        .map(({ id, stage, release, state, reason, time, rollback }) => ({
          name: stage,
          release,
          state,
          rollout: id,
          reason,
          time: iso(time),
          rollback: rollback || undefined,
          paused: paused(name, stage),
          removed: isRemoved(stage) || undefined,
          ...seenIn(stage),
        })),
      waiting: waiting.length > 0 ? waiting : undefined,
      pausedWithoutRollout:
        pausedUnused.length > 0 ? pausedUnused.sort() : undefined,
      hasSourceErrors: hasSourceErrors(app) || undefined,
      cannotFollow:
        source.subscriptions && (cannotFollow.includes(name) || undefined),
    };
  });
}

/** True for the given stages, and absent for the others. */
export function flagFor(
  stages: StageKey[],
): (app: string, stage: string) => true | undefined {
  const keys = new Set(stages.map(({ app, stage }) => `${app}/${stage}`));
  return (app, stage) => keys.has(`${app}/${stage}`) || undefined;
}

/** Compares stage names across pipelines: each by the furthest that it is from a pipeline's start. */
export function stageOrder(
  pipelines: Pipelines,
): (a: string, b: string) => number {
  const depths = new Map<string, number>();
  const within = new Map<string, number>();
  // Each pipeline lists a stage after those that it depends on.
  for (const { pipeline, name, after } of pipelines.allStages()) {
    const depth = Math.max(
      0,
      ...after.map(before => (within.get(`${pipeline}/${before}`) ?? 0) + 1),
    );
    within.set(`${pipeline}/${name}`, depth);
    depths.set(name, Math.max(depth, depths.get(name) ?? 0));
  }
  const depthOf = (name: string) => depths.get(name) ?? depths.size;
  return (a, b) => depthOf(a) - depthOf(b) || a.localeCompare(b);
}
