import type { Store } from '../../database/Store';
import type { Attempt, StagePast } from '../../model/rollouts/chooseRollback';
import { reachOf } from '../../model/rollouts/reachOf';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { RunningRecord } from '../../model/running';
import type { StageKey } from '../../model/stages';

// Further back than this many successes, a person must name the release.
const SUCCESSES = 50;
const SINCE_LAST_SUCCESS = 50;

export type PastAttempt = RolloutSummary & Attempt;

export interface Past extends StagePast<PastAttempt> {
  running?: RunningRecord;
}

/** What a stage has been through, and what it was last seen to run. */
export async function readPast(
  store: Store,
  { app, stage }: StageKey,
): Promise<Past> {
  const key = { app, stage };
  const successes = await store.rollouts.list(
    { ...key, state: 'Succeeded' },
    SUCCESSES,
  );
  const newest = await store.rollouts.newest(key);
  const unsettled: PastAttempt[] = [];
  if (newest && newest.state !== 'Succeeded')
    for (const summary of await store.rollouts.list(key, SINCE_LAST_SUCCESS)) {
      if (summary.state === 'Succeeded') break;
      const reach = reachOf(await store.rollouts.get(app, summary.id));
      unsettled.push({ ...summary, reach });
      if (reach === 'arrived') break;
    }
  return {
    attempts: [
      ...unsettled,
      ...successes.map(each => ({ ...each, reach: 'arrived' as const })),
    ],
    running: await store.running.of(key),
  };
}
