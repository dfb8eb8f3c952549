import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type { Adoption } from '@throughline/backstage-plugin-common';
import { isOwnedBy } from '../drivers/apply/ownership';
import { toKind } from '../kubernetes/kinds';
import type { LoopServices } from '../loop/HeldStage';
import { chooseRelease } from '../promotion/candidates';
import { assertMayWait } from '../promotion/promote';
import { targetOf } from '../promotion/targetOf';
import { keeping } from '../rendering/renderRelease';
import { classify } from '../rollouts/classify';
import type { App } from '../sources/types';

/**
 * What a promotion would write, and which of those names are taken. It says nothing of what those
 * objects hold: they are someone else's, and the caller reads them with the caller's own rights.
 */
export async function previewAdoption(
  {
    store,
    promoter,
    renderer,
    clusters,
    logger,
  }: Pick<
    LoopServices,
    'store' | 'promoter' | 'renderer' | 'clusters' | 'logger'
  >,
  app: App,
  stageName: string,
  releaseId: number | undefined,
): Promise<Adoption> {
  const deciding = promoter.deciding(store, app);
  const candidate = await chooseRelease(deciding, stageName, releaseId);
  await assertMayWait(deciding, candidate);
  const { stage, release } = candidate;
  const target = targetOf(app, stage);
  const key = { app: app.name, stage: stage.name };
  const keptIn = await store.keptChoices.of(app.name);
  try {
    const namespace = clusters.namespace(target);
    const workloads = await renderer.render(
      keeping(
        { ...key, target, snapshot: release.snapshot },
        keptIn(stage.name),
      ),
      namespace,
      { adopting: true },
    );
    const objects = await Promise.all(
      workloads
        .flatMap(workload => workload.objects)
        .map(async manifest => {
          const live = await namespace.get(
            toKind(manifest.kind),
            manifest.metadata.name,
          );
          return {
            manifest,
            uid: live?.metadata.uid,
            owned: live !== undefined && isOwnedBy(live, key),
          };
        }),
    );
    return {
      release: release.id,
      cluster: target.cluster,
      namespace: target.namespace,
      objects,
    };
  } catch (error) {
    const { reason, retry } = classify(error, { ...key, target }, logger);
    const message = `Release ${release.id} cannot be rendered for ${stage.name}: ${reason}`;
    throw retry
      ? new ServiceUnavailableError(message)
      : new ConflictError(message);
  }
}
