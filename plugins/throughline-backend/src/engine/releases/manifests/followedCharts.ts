import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { App } from '../../../model/apps';
import type { Snapshot } from '../../../model/releases/types';
import { choose } from '../choice';
import { readHeritage } from '../readHeritage';
import type { ManifestServices } from './types';

/** The definition with each followed chart at the version that its artifact will have. `requested` is by artifact. */
export async function withFollowedCharts(
  { store, pipelines }: ManifestServices,
  app: App,
  definition: AppDefinition,
  requested: Record<string, string> = {},
): Promise<AppDefinition> {
  const followed = definition.artifacts?.filter(one => one.ofManifests) ?? [];
  if (followed.length === 0) return definition;
  const stages = pipelines.stagesOf(definition.context.pipeline, app.name);
  const heritage = await readHeritage(
    store,
    app.name,
    definition,
    stages ?? [],
  );
  const asked = new Map(Object.entries(requested));
  const manifests = definition.manifests?.map(each => {
    const { name, source } = each;
    const artifact = followed.find(one => one.name === name);
    if (!artifact) return each;
    const { version = artifact.version } = choose(
      asked.get(name),
      artifact.version,
      heritage.artifacts.get(name),
    );
    return { ...each, source: { helm: { ...source?.helm, version } } };
  });
  return { ...definition, manifests };
}

/** False if another release, a rejection or a rollback has come since they were fetched. */
export function hasFollowedCharts({
  definition,
  artifacts,
}: Snapshot): boolean {
  return (definition.manifests ?? []).every(
    ({ name, source }) =>
      !definition.artifacts?.some(
        one => one.ofManifests && one.name === name,
      ) || source?.helm?.version === artifacts[name],
  );
}
