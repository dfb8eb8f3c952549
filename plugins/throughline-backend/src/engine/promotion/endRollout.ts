import { isFinished } from '@throughline/backstage-plugin-common';
import { close } from '../../model/rollouts/advance';
import { remember } from '../../model/rollouts/memory';
import { withRoot } from '../../model/rollouts/withRoot';
import type { StageMemory, StageRecord } from '../../model/stages';
import { recordChange } from '../loop/recordChange';
import type { RolloutWriter } from './RolloutWriter';

/** Ends the stage's rollout if it is unfinished, and returns what the stage must then remember. */
export async function endRollout(
  { store, registries, clock }: RolloutWriter,
  record: StageRecord,
  end: { state: 'Superseded' | 'Aborted'; reason: string },
): Promise<StageMemory> {
  const before = await store.rollouts.get(record.app, record.rolloutId);
  if (isFinished(before.state)) return record.memory;
  const after = withRoot(
    before,
    close(before.root, end.state, end.reason, clock.now()),
  );
  const { snapshot } = await store.releases.get(before.app, before.release);
  await recordChange(store, before, after, snapshot);
  return remember(
    record.memory,
    before,
    after,
    registries.effectsOf(before, after, snapshot),
  );
}
