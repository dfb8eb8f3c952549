import { StepDelay } from '@throughline/backstage-plugin-node';
import { describePause, readPause } from '../../engine/stages/pause';
import { Overtaken } from '../../model/errors/Overtaken';
import type { GitContext } from './GitContext';

/** Throws unless the rollout may still write. `context.confirm` holds for one turn, and background work outlasts that. */
export async function confirmWanted(
  context: Pick<GitContext, 'rollout' | 'store' | 'clusters' | 'clock'>,
): Promise<void> {
  const { rollout, store } = context;
  const { app, stage, id, target } = rollout;
  const record = await store.stages.find(rollout);
  const pause = record && (await readPause(context, record, target));
  const newest = await store.rollouts.newest({ app, stage });
  if (newest?.id !== id || newest.state !== 'Running') throw new Overtaken();
  if (pause) throw new StepDelay(describePause(pause));
}
