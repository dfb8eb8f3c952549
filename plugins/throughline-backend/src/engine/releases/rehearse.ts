import type { Problem } from '@throughline/backstage-plugin-common';
import type { App } from '../../model/apps';
import { explainForeignOwner } from '../../model/policy/assess';
import { inStage } from '../../model/releases/inStage';
import type { Placement, Snapshot } from '../../model/releases/types';
import { messageOf } from '../../runtime/messageOf';
import type { EngineServices } from '../EngineServices';
import { targetOf, unplacedTargetOf } from '../promotion/targetOf';
import { renderRelease, type Render } from '../rendering/renderRelease';
import { rehearseChecks } from './rehearseChecks';
import { rehearseImages } from './rehearseImages';
import { rehearseSpecs } from './rehearseSpecs';

/** Renders a release for each stage, so that what would fail in prod is refused before it reaches dev. */
export function rehearse(
  app: App,
  snapshot: Snapshot,
  { pipelines, registries }: Pick<EngineServices, 'pipelines' | 'registries'>,
  previous?: Snapshot,
  render?: Render,
): Problem[] {
  const { pipeline } = snapshot.definition.context;
  const closed = rehearsePipeline(app, pipeline, pipelines);
  if (closed.length > 0) return closed;
  const stages = pipelines.stagesOf(pipeline, app.name) ?? [];
  if (snapshot.offBranch && !stages.some(stage => stage.offBranchCommits))
    return [
      {
        severity: 'error',
        message: `Commit ${snapshot.commit} is not on the source's branch, and no stage of pipeline ${pipeline} takes such commits.`,
        fix: 'Merge it, and release the commit that the branch then has. Or ask the operator to set offBranchCommits on a stage.',
      },
    ];
  return stages.flatMap((stage): Problem[] => {
    const { promotable, rendersSpecs } = stage.traits;
    const ofStrategies = (placement: Placement) =>
      registries.strategies.flatMap(strategy => strategy.rehearse(placement));
    if (!promotable)
      return ofStrategies({
        app: app.name,
        stage: stage.name,
        target: unplacedTargetOf(app, stage),
        snapshot,
      });
    const unspecified = rendersSpecs ? rehearseSpecs(stage.name, snapshot) : [];
    if (unspecified.length > 0) return unspecified;
    try {
      const target = targetOf(app, stage);

      const placement = {
        app: app.name,
        stage: stage.name,
        target,
        snapshot: inStage(snapshot, stage.name),
      };
      const undeliverable = stage.driver.rehearse(placement, app.entity);
      if (undeliverable.length > 0) return undeliverable;
      if (
        !snapshot.definition.manifests &&
        snapshot.workloads.length + stage.driver.steps.once.length === 0
      )
        return [
          {
            severity: 'error',
            message: `The app has only artifacts, and stage ${stage.name} deploys only workloads.`,
            fix: 'Add a Workload, or name another pipeline.',
          },
        ];
      if (rendersSpecs) renderRelease(placement, undefined, render);
      return [
        ...rehearseImages(placement),
        ...rehearseChecks(registries, placement, stage.driver.steps),
        ...ofStrategies(placement),
        ...registries.preludes.flatMap(prelude =>
          prelude.rehearse(placement, app.entity, previous),
        ),
      ];
    } catch (error) {
      return [
        {
          severity: 'error',
          message: `The release cannot be rendered for stage ${stage.name}.`,
          fix: messageOf(error),
        },
      ];
    }
  });
}

/** Why the app cannot use the pipeline at all. */
export function rehearsePipeline(
  app: App,
  pipeline: string,
  pipelines: EngineServices['pipelines'],
): Problem[] {
  const stages = pipelines.stagesOf(pipeline, app.name);
  if (!stages) {
    return [
      {
        severity: 'error',
        message: `There is no pipeline "${pipeline}".`,
        fix: 'Ask the operator to add it to throughline.pipelines.',
      },
    ];
  }
  const foreign = explainForeignOwner(stages[0], app.entity.owner);
  if (foreign)
    return [
      {
        severity: 'error',
        message: `${foreign}.`,
        fix: 'Name another pipeline in the context, or ask the operator to add the owner.',
      },
    ];
  return [];
}
