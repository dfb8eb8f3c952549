import type { Manifest } from '../render/manifest';
import { containersIn, partsOf } from './bounds/parts';
import { textsAt } from './json';

/** The images in an object: those of its pods' containers, at any depth, and those that a custom resource has elsewhere. */
export function imagesOfObject(object: Manifest): {
  containers: string[];
  fields: string[];
} {
  const { pods, containers } = partsOf(object);
  const ofPods = new Set(pods.flatMap(containersIn));
  return {
    containers: textsAt([...ofPods], '*.image'),
    fields: textsAt(
      containers.filter(one => !ofPods.has(one)),
      '*.image',
    ),
  };
}

/** Changes the images of the object's containers. What a custom resource's own field may hold, only its controller knows. */
export function replaceImagesOfObject(
  object: Manifest,
  replace: (image: string) => string,
): void {
  for (const container of partsOf(object).pods.flatMap(containersIn))
    if (typeof container.image === 'string')
      container.image = replace(container.image);
}
