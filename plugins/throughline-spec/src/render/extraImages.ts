import type { JsonObject } from '@backstage/types';
import type { WorkloadDefinition } from '../definition';
import { isMap } from '../values/maps';

const LISTS = ['init_containers', 'sidecars'];

/** The images that a spec's init containers and sidecars name in a stage. */
export function extraImagesOf(
  { spec }: WorkloadDefinition,
  stage: string,
): string[] {
  const override = overridesOf(spec).find(([name]) => name === stage)?.[1];
  return LISTS.flatMap(key => override?.[key] ?? spec[key] ?? []).flatMap(
    container =>
      isMap(container) && typeof container.image === 'string'
        ? container.image
        : [],
  );
}

/** The workload with other images for those containers, in all stages. */
export function withExtraImages(
  workload: WorkloadDefinition,
  replace: (image: string) => string,
): WorkloadDefinition {
  const spec: JsonObject = JSON.parse(JSON.stringify(workload.spec));
  for (const layer of [spec, ...overridesOf(spec).map(([, one]) => one)])
    for (const container of LISTS.flatMap(key => layer[key] ?? []))
      if (isMap(container) && typeof container.image === 'string')
        container.image = replace(container.image);
  return { ...workload, spec };
}

function overridesOf({ stages = {} }: JsonObject): Array<[string, JsonObject]> {
  return Object.entries(stages as Record<string, JsonObject>);
}
