import { isFinished } from '@throughline/backstage-plugin-common';
import type { BusyStage } from '../database/StageTable';
import { leavesOf } from '../rollouts/tree';
import type { Rollout } from '../rollouts/types';
import type { Deciding } from './candidates';
import { endRollout } from './startRollout';

/** Ends a release's rollouts that have not changed their stages yet. One that has goes on: half a release is no better. */
export async function stopUnwritten(
  { store, app, ambient }: Deciding,
  release: number,
  reason: string,
): Promise<BusyStage[]> {
  const stopped: BusyStage[] = [];
  for (const stage of await store.stages.ofApp(app.name)) {
    const rollout = await store.rollouts.get(app.name, stage.rolloutId);
    if (
      rollout.release !== release ||
      isFinished(rollout.state) ||
      hasWritten(rollout)
    )
      continue;
    const record = await store.stages.interrupt(stage);
    if (!record) continue;
    const memory = await endRollout(store, record, {
      state: 'Aborted',
      reason,
      now: ambient.now(),
    });
    await store.stages.save(record, { memory });
    stopped.push(record);
  }
  return stopped;
}

function hasWritten({ root }: Rollout): boolean {
  return leavesOf(root).some(
    step => 'writtenAt' in step && step.writtenAt !== undefined,
  );
}
