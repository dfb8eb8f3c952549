import { ConflictError, InputError, NotFoundError } from '@backstage/errors';
import type { PipelineRequest } from '@throughline/backstage-plugin-common';
import { explainForeignOwner } from '../../model/policy/assess';
import type { PromotionContext } from './candidates';
import { because, type By } from './requests';

/** Moves an app out of its pipeline's policy, and records that in each of its stages. It deploys nothing. */
export async function changePipeline(
  { store, app, pipelines, clock }: PromotionContext,
  { pipeline, by, reason }: By<PipelineRequest>,
): Promise<void> {
  if (!reason)
    throw new InputError(
      'A change of pipeline needs a reason. Say why the app moves.',
    );
  const stages = pipelines.stagesOf(pipeline, app.name);
  if (!stages) {
    const known = new Set(
      pipelines.allStagesOf(app.name).map(stage => stage.pipeline),
    );
    throw new NotFoundError(
      `There is no pipeline "${pipeline}". Use one of ${[...known].join(', ')}.`,
    );
  }
  if (app.pipeline === undefined)
    throw new ConflictError(
      `Throughline has not deployed ${app.name}, so there is no pipeline to leave. Name one in its context.`,
    );
  if (app.pipeline === pipeline) return;
  const foreign = explainForeignOwner(stages[0], app.entity.owner);
  if (foreign) throw new ConflictError(`${foreign}.`);

  await store.apps.setPipeline(app.name, pipeline);
  // The same files may now be released, so the next poll must read them.
  await store.apps.update(app, { source: { ...app.source, etag: undefined } });
  await store.line.makeDue(app.name);
  for (const stage of await store.stages.ofApp(app.name))
    await store.events.add(stage, {
      time: clock.now(),
      kind: 'pipeline-changed',
      message: `${by} moved the app from pipeline ${app.pipeline} to ${pipeline}${because(reason)}`,
    });
}
