import { ConflictError } from '@backstage/errors';
import { isFinished } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import { awaitsWork, stopWork } from '../../model/cleanUps';
import type { RolloutSummary } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';
import type { EngineServices } from '../EngineServices';
import { endRollout } from './endRollout';
import { unmarkIfNeverLeft } from './rolledBackMark';

/** The stage's newest rollout. `expected` guards against acting on a newer one than the caller saw. */
export async function newestRollout(
  store: Store,
  key: StageKey,
  expected?: string,
): Promise<RolloutSummary> {
  const current = await store.rollouts.newest(key);
  if (!current)
    throw new ConflictError(`${key.app} has had no rollout in ${key.stage}.`);
  if (expected !== undefined && current.id !== expected) {
    throw new ConflictError(
      `The newest rollout of ${key.app} in ${key.stage} is not ${expected}, but ${current.id}, of release ${current.release}. Look at that one first.`,
    );
  }
  return current;
}

/** Ends the stage's unfinished rollout. The loop then stops its work, and what earlier ones have left. */
export async function abort(
  services: Pick<EngineServices, 'store' | 'registries' | 'clock' | 'wake'>,
  key: StageKey,
  request: { by: string; rollout?: string; reason?: string },
): Promise<RolloutSummary> {
  const { store, wake } = services;
  const { record, aborted } = await store.transaction(async transaction => {
    await transaction.apps.lock(key.app);
    const interrupted = await transaction.stages.interrupt(key);
    const current = await newestRollout(transaction, key, request.rollout);
    if (
      !interrupted ||
      (isFinished(current.state) &&
        current.state !== 'Aborted' &&
        !awaitsWork(interrupted.memory))
    ) {
      throw new ConflictError(
        `There is nothing to abort in ${key.stage}: the rollout of release ${current.release} has ended as ${current.state}.`,
      );
    }
    const why = request.reason?.trim();
    const memory = await endRollout(
      { ...services, store: transaction },
      interrupted,
      {
        state: 'Aborted',
        reason: `Aborted by ${request.by}${why ? `: ${why}` : ''}`,
      },
    );
    await transaction.stages.save(interrupted, { memory: stopWork(memory) });
    const ended = await newestRollout(transaction, key);
    await unmarkIfNeverLeft(transaction, ended);
    return { record: interrupted, aborted: ended };
  });
  wake([record]);
  return aborted;
}
