import { StepDelay } from '@throughline/backstage-plugin-node';
import { Overtaken } from '../../model/errors/Overtaken';
import type { Rollout } from '../../model/rollouts/types';
import type { EngineServices } from '../EngineServices';
import { describePause, readPause } from './pause';

type Context = Pick<EngineServices, 'store' | 'clusters' | 'clock'> & {
  rollout: Rollout;
};

/** Throws unless the rollout may still write. A turn's `confirm` holds for that turn, and background work outlasts it. */
export async function confirmWanted(context: Context): Promise<void> {
  const { rollout, store } = context;
  const record = await store.stages.find(rollout);
  const pause = record && (await readPause(context, record, rollout.target));
  await confirmRunning(context);
  if (pause) throw new StepDelay(describePause(pause));
}

/** Throws if the rollout has ended. */
export async function confirmRunning({
  rollout: { app, stage, id },
  store,
}: Pick<Context, 'rollout' | 'store'>): Promise<void> {
  const newest = await store.rollouts.newest({ app, stage });
  if (newest?.id !== id || newest.state !== 'Running') throw new Overtaken();
}
