import { ConflictError, NotFoundError } from '@backstage/errors';
import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import type { Release } from '../../model/releases/types';
import type { Clock } from '../../runtime/Clock';
import type { Registries } from '../registries/Registries';
import { nextPromotion } from './eligibility';
import type { Candidate } from './standing';

/** One decision about one app. Unless it only reads, its store is a transaction that has locked the app. */
export interface PromotionContext {
  store: Store;
  app: App;
  pipelines: Pipelines;
  registries: Registries;
  clock: Clock;
}

export function stagesOf(
  pipelines: Pipelines,
  { app, snapshot }: Release,
): Stage[] {
  return pipelines.stagesOf(snapshot.definition.context.pipeline, app) ?? [];
}

/** Throws unless the release's pipeline has such a stage, and deploys there. */
export async function candidateOf(
  { store, app, pipelines }: PromotionContext,
  stageName: string,
  id: number,
): Promise<Candidate> {
  const release = await store.releases.get(app.name, id);
  return { app, release, stage: deployingStage(pipelines, release, stageName) };
}

export async function newestRelease({
  store,
  app,
}: PromotionContext): Promise<Release> {
  const newest =
    (await store.releases.newestDeployable(app.name)) ??
    (await store.releases.newest(app.name));
  if (!newest)
    throw new ConflictError(
      `${app.name} has no release yet. Cut one with "throughline release ${app.name}".`,
    );
  return newest;
}

/** With no release named, it takes the newest that may go, and never moves backwards. */
export async function chooseRelease(
  context: PromotionContext,
  stageName: string,
  id: number | undefined,
): Promise<Candidate> {
  if (id !== undefined) return candidateOf(context, stageName, id);
  const { store, app, pipelines, clock } = context;
  const newest = await newestRelease(context);
  const next = await nextPromotion(store, {
    app,
    stage: deployingStage(pipelines, newest, stageName),
    newest,
    current: await store.rollouts.newest({ app: app.name, stage: stageName }),
    now: clock.now(),
  });
  const chosen = next.release ?? next.alreadyThere;
  if (chosen === undefined)
    throw new ConflictError(
      `Nothing can be promoted to ${stageName}. ${next.reason}.`,
    );
  return candidateOf(context, stageName, chosen);
}

function deployingStage(
  pipelines: Pipelines,
  release: Release,
  name: string,
): Stage {
  const stages = stagesOf(pipelines, release);
  const stage = stages.find(candidate => candidate.name === name);
  if (stage?.traits.promotable === false) {
    throw new ConflictError(
      `Something else deploys ${release.app} in ${name}, so nothing can be put there. To run its checks again, use "throughline retry ${release.app} ${name}".`,
    );
  }
  if (stage && release.cause === 'discovery')
    throw new ConflictError(
      `Release ${release.id} was discovered, and has no specs to deploy in ${name}. Choose one that was cut from the source.`,
    );
  if (stage) return stage;
  const { pipeline } = release.snapshot.definition.context;
  throw new NotFoundError(
    stages.length > 0
      ? `Pipeline ${pipeline} has no stage "${name}". Use one of ${stages.map(known => known.name).join(', ')}.`
      : `Release ${release.id} uses pipeline ${pipeline}, which is no longer in throughline.pipelines. Restore it, or cut a release for another.`,
  );
}
