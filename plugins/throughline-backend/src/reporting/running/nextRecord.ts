import type { Running, RunningRecord } from '../../model/running';
import type { StageKey } from '../../model/stages';
import { digest } from '../../runtime/digest';

/** How long a stage is degraded before its owner is told. */
export const GRACE_MS = 2 * 60_000;
/** A stage that turns degraded again within this time of recovering, as a crash loop does, is in the same spell. */
export const CALM_MS = 10 * 60_000;
/** Late in a spell, a moment of bad health is still not worth a notification. */
const STEADY_MS = 20_000;

/** What to store of a stage, or undefined if nothing has changed. `wasWatching`: this process saw the state before. */
export function nextRecord(
  { app, stage }: StageKey,
  before: RunningRecord | undefined,
  running: Running,
  { now, wasWatching }: { now: number; wasWatching: boolean },
): RunningRecord | undefined {
  if (before && factsOf(before) === factsOf(running)) return undefined;
  const since = before?.state === running.state ? before.since : now;
  const isOver = before?.state === 'healthy' && now - before.since >= CALM_MS;
  const isDegraded = running.state === 'degraded';
  const spell =
    (isOver ? undefined : before?.spell) ??
    (isDegraded ? { since: now, told: false } : undefined);
  return {
    ...running,
    app,
    stage,
    since,
    seenAt:
      before && running.stale && (before.stale || !wasWatching)
        ? before.seenAt
        : now,
    spell,
    notifyAt:
      isDegraded && spell && !spell.told
        ? Math.max(spell.since + GRACE_MS, since + STEADY_MS)
        : undefined,
    revision: (before?.revision ?? 0) + 1,
  };
}

function factsOf(running: Running): string {
  const { cluster, namespace, labelled, state, reason, release } = running;
  const { stale, workloads, leftBehind } = running;
  return digest({
    place: { cluster, namespace, labelled },
    health: { state, reason, stale },
    release,
    workloads,
    leftBehind,
  });
}
