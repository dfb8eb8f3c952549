import { isFinished } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import { calendarWaits } from '../../model/policy/calendar';
import { hasWritten } from '../../model/rollouts/tree';
import type { Rollout, RolloutSummary } from '../../model/rollouts/types';

// A paused stage gets few other events, so its last resume is among these.
const EVENTS_SEARCHED = 50;
const PREDECESSORS_SEARCHED = 20;

type Services = { store: Store; pipelines: Pipelines };

export interface Closure {
  /** Follows "The stage is". */
  reason: string;
  until: number;
}

/**
 * The freeze or closed window that keeps an unfinished rollout from writing. It was let in while the stage was open,
 * but has waited since: it has not begun, or a pause has stopped it before its first write. Any other goes on, since
 * a deploy that is half done is worse than a late one.
 */
export async function findClosure(
  { store, pipelines }: Services,
  rollout: Rollout,
  now: number,
): Promise<Closure | undefined> {
  const { app, target, decision } = rollout;
  if (!decision || ['rollback', 'bypass'].includes(decision.kind))
    return undefined;
  const stage = pipelines
    .stagesOf(target.pipeline, app)
    ?.find(({ name }) => name === rollout.stage);
  const waits = stage ? calendarWaits(stage.policy, now) : [];
  if (waits.length === 0) return undefined;
  if (
    rollout.state !== 'Pending' &&
    (hasWritten(rollout.root) || !(await wasResumed(store, rollout)))
  )
    return undefined;
  if (await followsHalfADeploy(store, rollout)) return undefined;
  return {
    reason: `closed. ${waits.map(({ message }) => message).join('. ')}`,
    until: Math.max(...waits.map(({ until = now }) => until)),
  };
}

export async function isHeldByCalendar(
  services: Services,
  { app, id, state }: RolloutSummary,
  now: number,
): Promise<boolean> {
  if (isFinished(state)) return false;
  const rollout = await services.store.rollouts.get(app, id);
  return (await findClosure(services, rollout, now)) !== undefined;
}

/** Whether it has replaced a rollout that had written some of its workloads, directly or through others. */
async function followsHalfADeploy(
  store: Store,
  { app, stage, sequence }: Rollout,
): Promise<boolean> {
  for (const { id, state } of await store.rollouts.list(
    { app, stage },
    PREDECESSORS_SEARCHED,
    sequence,
  )) {
    if (state !== 'Superseded') break;
    if (hasWritten((await store.rollouts.get(app, id)).root)) return true;
  }
  return false;
}

async function wasResumed(store: Store, rollout: Rollout): Promise<boolean> {
  return (await store.events.list(rollout, EVENTS_SEARCHED)).some(
    ({ kind, time }) => kind === 'resumed' && time >= rollout.createdAt,
  );
}
