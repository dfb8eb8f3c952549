import type { Store } from '../../database/Store';
import { baseRelease } from '../../model/changes/baseRelease';
import type { Sides } from '../../model/changes/wantedRanges';
import type { Release } from '../../model/releases/types';
import type { RolloutSummary } from '../../model/rollouts/types';
import { readPast } from '../promotion/readPast';

/** What would change if the release went to the stage now. */
export async function sidesInStage(
  store: Store,
  stage: string,
  to: Release,
): Promise<Sides> {
  const past = await readPast(store, { app: to.app, stage });
  return sidesFrom(store, baseRelease(past, to.id), to);
}

/** What a rollout set out to change: all since the stage's last success, or what a rollback takes away. */
export async function sidesOfRollout(
  store: Store,
  { app, stage, release, sequence, decision }: RolloutSummary,
): Promise<Sides> {
  const filter = { app, stage, state: 'Succeeded' as const };
  const from =
    decision?.rolledBack ??
    (await store.rollouts.list(filter, 1, sequence)).at(0)?.release;
  return sidesFrom(store, from, await store.releases.get(app, release));
}

/** What a release has, and the one before it on the source's branch lacks. */
export async function sidesOfRelease(
  store: Store,
  to: Release,
): Promise<Sides> {
  return { from: await store.releases.newestOnBranch(to.app, to.id), to };
}

async function sidesFrom(
  store: Store,
  id: number | undefined,
  to: Release,
): Promise<Sides> {
  const [from] =
    id === undefined ? [] : await store.releases.getMany(to.app, [id]);
  return from
    ? { from, to }
    : { to, oldest: await store.releases.oldest(to.app) };
}
