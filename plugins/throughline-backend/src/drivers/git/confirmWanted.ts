import { describePause, readPause } from '../../engine/stages/pause';
import {
  Overtaken,
  StepDelay,
  type RolloutContext,
} from '../../workloads/RolloutContext';

/** Throws unless the rollout may still write. `context.confirm` holds for one turn, and background work outlasts that. */
export async function confirmWanted({
  rollout,
  services,
}: RolloutContext): Promise<void> {
  const { app, stage, id, target } = rollout;
  const record = await services.store.stages.find(rollout);
  const pause = record && (await readPause(services, record, target));
  const newest = await services.store.rollouts.newest({ app, stage });
  if (newest?.id !== id || newest.state !== 'Running') throw new Overtaken();
  if (pause) throw new StepDelay(describePause(pause));
}
