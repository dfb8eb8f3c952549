import {
  isFinished,
  type AppSummary,
  type Fleet,
  type FleetState,
} from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import { asksToContinue } from '../../model/canary/concludeStep';
import { ciWaitOf } from '../../model/ciWaitOf';
import type { StageKey } from '../../model/stages';
import { iso } from '../../runtime/time';
import { healthView } from '../runningViews';

const STATES: FleetState[] = [
  'failed',
  'degraded',
  'unreachable',
  'rejected',
  'rolling',
  'waiting',
  'paused',
  'left-behind',
  'settled',
];

export async function summarize(
  store: Store,
  pipelines: Pipelines,
  apps: App[],
): Promise<AppSummary[]> {
  if (apps.length === 0) return [];
  const current = Map.groupBy(await store.fleet.current(), ({ app }) => app);
  const lines = Map.groupBy(await store.fleet.lines(), ({ app }) => app);
  const running = Map.groupBy(
    await store.running.summaries(),
    ({ app }) => app,
  );
  const pauses = await store.fleet.paused();
  const paused = flagFor(pauses);
  const pausesOf = Map.groupBy(pauses, ({ app }) => app);
  const rejected = flagFor(await store.fleet.runningRejected());
  const following = await store.following.all();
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
      hasSourceErrors:
        (entity.source !== undefined &&
          source.problems.some(({ severity }) => severity === 'error')) ||
        undefined,
      cannotFollow:
        source.subscriptions && following.get(name)?.trouble && true,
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

export function statesOf({
  app,
  stages = [],
  waiting,
  waitsForCi,
  pausedWithoutRollout,
  hasSourceErrors,
  cannotFollow,
}: AppSummary): FleetState[] {
  const states: FleetState[] = [];
  if (
    hasSourceErrors ||
    cannotFollow ||
    stages.some(({ state }) => state === 'Failed' || state === 'Aborted')
  )
    states.push('failed');
  const healths = stages.map(({ health }) => health?.state);
  if (healths.includes('degraded')) states.push('degraded');
  if (healths.includes('unreachable')) states.push('unreachable');
  if (stages.some(({ rejected }) => rejected)) states.push('rejected');
  if (
    healths.includes('progressing') ||
    stages.some(({ state }) => !isFinished(state))
  )
    states.push('rolling');
  const holdsCanary = stages.some(
    ({ name, state, reason = '' }) =>
      !isFinished(state) && asksToContinue(reason, { app, stage: name }),
  );
  if (waiting || waitsForCi || holdsCanary) states.push('waiting');
  if (pausedWithoutRollout || stages.some(({ paused }) => paused))
    states.push('paused');
  if (stages.some(({ leftBehind }) => leftBehind)) states.push('left-behind');
  return states.length > 0 ? states : ['settled'];
}

/** With no owner, every app is. */
export function ownedBy(owner: unknown): (app: App) => boolean {
  return ({ entity }) =>
    typeof owner !== 'string' || entity.owner === owner.toLowerCase();
}

/** By part of the name. With no text, every app is. */
export function named(text: unknown): (app: App) => boolean {
  const part = typeof text === 'string' ? text.trim().toLowerCase() : '';
  return ({ name }) => name.toLowerCase().includes(part);
}

export function countFleet(
  summaries: AppSummary[],
  all: App[],
  pipelines: Pipelines,
): Fleet {
  const tally = (values: string[]) =>
    [...Map.groupBy(values, value => value)].map(
      ([value, same]) => [value, same.length] as const,
    );
  const states = summaries.flatMap(statesOf);
  const order = stageOrder(pipelines);
  return {
    apps: summaries.length,
    withoutEntity: summaries.filter(({ entityRef }) => entityRef === undefined)
      .length,
    states: STATES.map(state => ({
      state,
      apps: states.filter(other => other === state).length,
    })),
    owners: tally(all.flatMap(({ entity }) => entity.owner ?? []).sort()).map(
      ([owner, apps]) => ({ owner, apps }),
    ),
    stages: tally(
      summaries.flatMap(({ stages = [], waiting = [] }) => [
        ...new Set([
          ...stages.map(({ name }) => name),
          ...waiting.map(({ stage }) => stage),
        ]),
      ]),
    )
      .sort(([a], [b]) => order(a, b))
      .map(([name, apps]) => ({ name, apps })),
  };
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
