import {
  extraImagesOf,
  splitImage,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { ReleaseImage, Snapshot } from '../../../model/releases/types';

/** The images in rendered objects: of containers, and in custom resources' own fields. */
export interface NamedImages {
  containers: string[];
  fields: string[];
}

/** Those of specs' init containers and sidecars in these stages, and of tasks. */
export function furtherImagesOf(
  { workloads, tasks }: AppDefinition,
  stages: string[],
): string[] {
  return [
    ...workloads.flatMap(workload =>
      stages.flatMap(stage => extraImagesOf(workload, stage)),
    ),
    ...tasks.flatMap(({ container }) => container.image || []),
  ];
}

/** For a release that was cut while no registry was listed, as many as can be told without rendering. */
export function recordedImagesOf({
  images,
  definition,
  workloads,
}: Snapshot): ReleaseImage[] {
  if (images)
    return images.filter(
      ({ unpinned }) => unpinned !== 'field' && unpinned !== 'tag',
    );
  const overridden = definition.workloads.flatMap(({ spec }) =>
    Object.keys(spec.stages ?? {}),
  );
  return [
    ...workloads.flatMap(({ image, supplied = {}, stageImages = {} }) => [
      image,
      ...Object.values(supplied),
      ...Object.values(stageImages),
    ]),
    ...definition.workloads
      .flatMap(({ containers = [] }) => containers)
      .flatMap(({ image, byStage = {} }) => [image, ...Object.values(byStage)]),
    ...furtherImagesOf(definition, ['', ...overridden]),
  ].map(image => ({ image, digest: splitImage(image).digest }));
}
