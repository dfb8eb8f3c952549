import type { Problem } from '@throughline/backstage-plugin-common';
import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { App } from '../../../model/apps';
import type { Placement } from '../../../model/releases/types';
import { messageOf } from '../../../runtime/messageOf';
import { renderingStagesOf } from '../../hosts/wantedHostsOf';
import { targetOf } from '../../promotion/targetOf';
import type {
  ManifestOptions,
  NextStage,
} from '../../rendering/ManifestRenderer';
import { acrossStages, isError } from '../../rendering/stageProblems';
import type { ManifestServices } from './types';

export type Rehearsal = NonNullable<ManifestOptions['rehearsal']>;

type Place = Omit<Placement, 'snapshot'>;

/**
 * Does the work for each stage that renders, and gives its problems with their stages named. It stops at the first stage
 * with an error, since a chart that runs into its time limit would do so in each.
 */
export async function forEachStage(
  { pipelines }: Pick<ManifestServices, 'pipelines'>,
  app: App,
  definition: AppDefinition,
  work: (place: Place, next?: NextStage) => Promise<Problem[]>,
): Promise<Problem[]> {
  const places = renderingStagesOf(pipelines, app, { definition }).map(
    (stage): Place | Problem => {
      try {
        const target = targetOf(app, stage);
        return { app: app.name, stage: stage.name, target };
      } catch (error) {
        const message = `The release cannot be rendered for stage ${stage.name}.`;
        return { severity: 'error', message, fix: messageOf(error) };
      }
    },
  );
  const byStage = [];
  const ended = new AbortController();
  try {
    for (const [index, place] of places.entries()) {
      if ('severity' in place) return [place];
      const next = places.at(index + 1);
      const problems = await work(
        place,
        next && 'target' in next
          ? { place: next, signal: ended.signal }
          : undefined,
      );
      byStage.push({ stage: place.stage, problems });
      if (problems.some(isError)) break;
    }
  } finally {
    ended.abort();
  }
  return acrossStages(byStage);
}
