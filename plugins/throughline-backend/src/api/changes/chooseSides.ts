import { InputError } from '@backstage/errors';
import {
  sidesInStage,
  sidesOfRelease,
  sidesOfRollout,
} from '../../engine/changes/sides';
import type { App } from '../../model/apps';
import type { Sides } from '../../model/changes/wantedRanges';
import { newestOf, promotable, stageIn } from '../comparedReleases';
import type { ReadServices } from '../readStatus';

/** The two releases that a query for changes means. */
export async function chooseSides(
  services: Pick<ReadServices, 'store' | 'pipelines' | 'clock'>,
  app: App,
  query: Record<string, unknown>,
): Promise<Sides> {
  const { store, pipelines } = services;
  if (query.rollout !== undefined) {
    if ([query.stage, query.from, query.to].some(each => each !== undefined))
      throw new InputError(
        'A rollout has its own stage and releases. Give it alone, or leave it out.',
      );
    const rollout = await store.rollouts.get(app.name, String(query.rollout));
    return sidesOfRollout(store, rollout);
  }
  const named = (id: unknown) =>
    id === undefined ? undefined : store.releases.get(app.name, Number(id));
  const stage = query.stage === undefined ? undefined : String(query.stage);
  const from = await named(query.from);
  const to =
    (await named(query.to)) ??
    (await (stage === undefined
      ? newestOf(store, app)
      : promotable(services, app, stage, 'changes')));
  if (from) return { from, to };
  return stage === undefined
    ? sidesOfRelease(store, to)
    : sidesInStage(store, stageIn(pipelines, to, stage).name, to);
}
