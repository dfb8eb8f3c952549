import type { Problem } from '@throughline/backstage-plugin-common';
import {
  expandDefinition,
  type AppDefinition,
  type StageRendering,
} from '@throughline/backstage-plugin-spec';
import type { App } from '../../../model/apps';
import { isError } from '../../rendering/stageProblems';
import { forEachStage, type Rehearsal } from './forEachStage';
import type { Gathered } from './gatherManifests';
import type { ManifestServices } from './types';

/** For a chart that requires the image which CI has yet to give. */
const STAND_IN = 'awaited:awaited';

/** Renders the Manifests as they are written, and adds the workloads that they hold to the definition. */
export async function expandManifests(
  services: ManifestServices,
  app: App,
  gathered: Gathered,
  { routine }: Pick<Rehearsal, 'routine'>,
): Promise<Gathered> {
  const { definition: written, contents } = gathered;
  if (!written || !contents) return gathered;
  const expandWith = (images: Record<string, string>) =>
    expand(services, app, written, images, { contents, routine });
  let { definition, problems } = await expandWith({});

  const awaited = written.workloads
    .filter(({ named, set, image }) => named && set?.helm && !image)
    .map(({ name }) => name);
  if (!definition && awaited.length > 0) {
    const second = await expandWith(
      Object.fromEntries(awaited.map(name => [name, STAND_IN])),
    );
    if (second.definition) {
      const workloads = second.definition.workloads.map(workload =>
        awaited.includes(workload.name)
          ? { ...workload, image: undefined }
          : workload,
      );
      definition = { ...second.definition, workloads };
      problems = second.problems;
    }
  }
  return {
    ...gathered,
    definition,
    problems: [...problems, ...gathered.problems],
  };
}

async function expand(
  services: ManifestServices,
  app: App,
  written: AppDefinition,
  images: Record<string, string>,
  rehearsal: Rehearsal,
): Promise<{ definition?: AppDefinition; problems: Problem[] }> {
  const renderings: StageRendering[] = [];
  const { manifests = [] } = written;
  const supplied = { workloads: written.workloads, images };
  const problems = await forEachStage(
    services,
    app,
    written,
    async (place, next) => {
      if (next)
        services.manifestRenderer.lookAhead(
          next,
          { manifests, supplied },
          rehearsal,
        );
      const found: Problem[] = [];
      for (const each of manifests) {
        const shaped = await services.manifestRenderer.shape(
          place,
          each,
          supplied,
          {
            rehearsal,
          },
        );
        renderings.push({ manifests: each.name, stage: place.stage, shaped });
        found.push(...shaped.problems);
      }
      return found;
    },
  );
  if (problems.some(isError)) return { problems };
  const expanded = expandDefinition(written, renderings);
  return { ...expanded, problems: [...expanded.problems, ...problems] };
}
