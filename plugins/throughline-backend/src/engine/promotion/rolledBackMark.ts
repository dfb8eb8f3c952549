import type { Store } from '../../database/Store';
import { wasRolledBack } from '../../model/policy/assess';
import { lastArrival } from '../../model/rollouts/chooseRollback';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { PromotionContext } from './candidates';
import { readPast } from './readPast';

/** Records that a stage goes back from a release, which keeps that release and its images from going further. */
export async function markRolledBack(
  { store, app, clock }: PromotionContext,
  stage: string,
  { release, by, reason }: { release?: number; by?: string; reason?: string },
): Promise<void> {
  if (release === undefined) return;
  const marks = await store.marks.of(app.name, [release]);
  // Retention may have removed a release that an old rollback left.
  if (
    wasRolledBack(marks, release, stage) ||
    (await store.releases.createdAt(app.name, release)) === undefined
  )
    return;
  await store.marks.put(app.name, {
    kind: 'rolled-back',
    release,
    stage,
    by: by ?? '',
    time: clock.now(),
    reason,
  });
}

/** A rollback that is aborted before it changes anything has not happened: the release that succeeded still runs. */
export async function unmarkIfNeverLeft(
  store: Store,
  aborted: RolloutSummary,
): Promise<void> {
  const { app, stage, state, decision } = aborted;
  const release = decision?.rolledBack;
  if (state !== 'Aborted' || release === undefined) return;
  const arrival = lastArrival(await readPast(store, aborted));
  if (arrival?.release === release && arrival.state === 'Succeeded')
    await store.marks.remove(app, { kind: 'rolled-back', release, stage });
}
