import type { Problem } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import { explainOverlap } from '../../drivers/git/explainOverlap';
import type { App } from '../../model/apps';
import { explainForeignOwner } from '../../model/policy/assess';
import type { Snapshot } from '../../model/releases/types';
import type { OriginRules } from '../../pullRequests/originOf';
import { rehearseOrigins } from '../../pullRequests/rehearseOrigins';
import { asSentence } from '../../runtime/asSentence';
import { messageOf } from '../../runtime/messageOf';
import { targetOf } from '../promotion/targetOf';
import { renderRelease } from '../rendering/renderRelease';
import { rehearseChecks, type CheckRules } from './rehearseChecks';
import { onlySetsValues, rehearseDelivery } from './rehearseDelivery';
import { rehearseImages } from './rehearseImages';

/** Renders a release for each stage, so that what would fail in prod is refused before it reaches dev. */
export function rehearse(
  app: App,
  snapshot: Snapshot,
  { pipelines, ...rules }: CheckRules & OriginRules & { pipelines: Pipelines },
  previous?: Snapshot,
): Problem[] {
  const { pipeline } = snapshot.definition.context;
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
  if (snapshot.offBranch && !stages.some(stage => stage.offBranchCommits))
    return [
      {
        severity: 'error',
        message: `Commit ${snapshot.commit} is not on the source's branch, and no stage of pipeline ${pipeline} takes such commits.`,
        fix: 'Merge it, and release the commit that the branch then has. Or ask the operator to set offBranchCommits on a stage.',
      },
    ];
  return stages
    .filter(({ driver }) => driver !== 'observe')
    .flatMap((stage): Problem[] => {
      const undeliverable = rehearseDelivery(stage, snapshot);
      if (undeliverable.length > 0) return undeliverable;
      try {
        const target = targetOf(app, stage);
        const overlap = target.git && explainOverlap(target.git, app.entity);
        if (overlap)
          return [
            {
              severity: 'error',
              message: `The release cannot be written to Git for stage ${stage.name}.`,
              fix: asSentence(overlap),
            },
          ];
        const placement = {
          app: app.name,
          stage: stage.name,
          target,
          snapshot,
        };
        if (!onlySetsValues(stage)) renderRelease(placement);
        return [
          ...rehearseImages(placement),
          ...rehearseChecks(placement, rules),
          ...rehearseOrigins(app.entity, placement, rules, previous),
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
