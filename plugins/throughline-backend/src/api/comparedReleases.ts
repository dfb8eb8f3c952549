import { ConflictError, NotFoundError } from '@backstage/errors';
import type { Pipelines } from '../config/Pipelines';
import type { Store } from '../database/Store';
import { nextPromotion } from '../engine/promotion/eligibility';
import type { App } from '../model/apps';
import type { Stage } from '../model/pipelines';
import type { Release } from '../model/releases/types';
import type { ReadServices } from './readStatus';

export async function newestOf(store: Store, app: App): Promise<Release> {
  const newest = await store.releases.newest(app.name);
  if (newest) return newest;
  throw new ConflictError(
    `${app.name} has no release yet. Cut one with "throughline release ${app.name}".`,
  );
}

/** What a promotion would take, or the newest release if the stage has it already. */
export async function promotable(
  {
    store,
    pipelines,
    clock,
  }: Pick<ReadServices, 'store' | 'pipelines' | 'clock'>,
  app: App,
  stage: string,
  command: 'diff' | 'changes',
): Promise<Release> {
  const newest =
    (await store.releases.newestDeployable(app.name)) ??
    (await newestOf(store, app));
  const current = await store.rollouts.newest({ app: app.name, stage });
  const next = await nextPromotion(store, {
    app,
    stage: stageIn(pipelines, newest, stage),
    newest,
    current,
    now: clock.now(),
  });
  if (next.release !== undefined)
    return store.releases.get(app.name, next.release);
  if (current?.release === newest.id) return newest;
  throw new ConflictError(
    `Nothing can be promoted to ${stage}. ${next.reason}. To compare anyway, name a release: "throughline ${command} ${app.name} ${stage} --release ${newest.id}".`,
  );
}

export function stageIn(
  pipelines: Pipelines,
  release: Release,
  name: string,
): Stage {
  const { pipeline } = release.snapshot.definition.context;
  const stages = pipelines.stagesOf(pipeline, release.app);
  const stage = stages?.find(candidate => candidate.name === name);
  if (stage) return stage;
  throw new NotFoundError(
    stages
      ? `Pipeline ${pipeline} has no stage "${name}". Use one of ${stages.map(known => known.name).join(', ')}.`
      : `Release ${release.id} uses pipeline ${pipeline}, which is no longer in throughline.pipelines. Name no stage to compare the releases alone.`,
  );
}
