import {
  isFinished,
  type NextPromotion,
} from '@throughline/backstage-plugin-common';
import type { PromotionContext } from '../engine/promotion/candidates';
import { judgeAgain } from '../engine/promotion/judgeAgain';
import { readPast } from '../engine/promotion/readPast';
import { isRollingBack, readRollback } from '../engine/promotion/rollBack';
import type { Stage } from '../model/pipelines';
import type { RolloutSummary } from '../model/rollouts/types';

type Reader = Pick<PromotionContext, 'store' | 'app' | 'clock'>;

/** What a rollback that names no release would do now. `current`: the stage's newest rollout. */
export async function nextRollback(
  { store }: Reader,
  stage: Stage,
  current: RolloutSummary | undefined,
): Promise<NextPromotion> {
  if (!stage.traits.promotable)
    return { reason: 'Something else deploys here' };
  if (!current) return { reason: 'There is no earlier good release here' };
  if (isRollingBack(current))
    return {
      reason: `The rollback to release ${current.release} is under way`,
    };
  return readRollback(store, current, await readPast(store, current));
}

/** What a retry would do now. */
export async function nextRetry(
  reader: Reader,
  stage: Stage,
  current: RolloutSummary | undefined,
): Promise<NextPromotion> {
  if (!current) return { reason: 'There has been no rollout here' };
  const { release: id, state, decision } = current;
  if (!isFinished(state)) return { reason: `Release ${id} is rolling out` };
  if (!stage.traits.promotable)
    return { release: id, reason: `The checks of release ${id} can run again` };
  if (state === 'Succeeded') return { reason: `Release ${id} succeeded here` };
  const { store, app } = reader;
  const release = await store.releases.get(app.name, id);
  if (release.cause === 'discovery')
    return { reason: `Something else deployed release ${id}` };
  const isRollback = decision?.kind === 'rollback';
  const { refusal } = await judgeAgain(
    reader,
    { app, stage, release },
    isRollback ? 'rollback' : 'retry',
  );
  if (refusal) return { reason: refusal };
  return {
    release: id,
    reason: `${isRollback ? 'The rollback to release' : 'Release'} ${id} did not succeed here, and can be tried again`,
  };
}
