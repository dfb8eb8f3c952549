import {
  objectsOf,
  replaceImagesOfObject,
  splitImage,
  type ShapedObjects,
} from '@throughline/backstage-plugin-spec';
import { suppliedImagesIn } from '../../model/releases/containers';
import {
  lacksDigestKey,
  pinnerOf,
  withDigest,
  withoutDigest,
} from '../../model/releases/pins';
import type { Snapshot } from '../../model/releases/types';

export interface ManifestPins {
  /** The images to render with. */
  images: Record<string, string>;
  /** Changes the objects. */
  apply(shaped: ShapedObjects): void;
}

/**
 * Charts put their tag's value into labels, where a digest is not valid. So a chart that has no key for a digest gets the
 * bare tag, and its containers get the digest afterwards. A rehearsal leaves all other images as they are written.
 */
export function pinManifests(
  snapshot: Snapshot,
  stage: string,
  isRehearsal: boolean,
): ManifestPins {
  const images = suppliedImagesIn(snapshot, stage);
  if (!snapshot.images) return { images, apply() {} };
  const pin = pinnerOf(snapshot);
  // A chart may put a mirror before the name, or leave the registry out.
  const endOf = (image: string) => image.slice(image.lastIndexOf('/') + 1);
  const withheld = new Map<string, { digest?: string; workload: string }>();
  for (const { name } of snapshot.definition.workloads.filter(lacksDigestKey)) {
    if (!Object.hasOwn(images, name)) continue;
    const { tag, digest } = splitImage(images[name]);
    const bare = withoutDigest(images[name]);
    if (!tag || pin(bare) !== images[name]) continue;
    images[name] = bare;
    withheld.set(endOf(bare), { digest, workload: name });
  }
  return {
    images,
    apply(shaped) {
      const digests = new Map<string, string>();
      // Only what has reached the workload itself is known to be its image.
      for (const { name, object } of shaped.workloads)
        replaceImagesOfObject(object, image => {
          const { digest, workload } = withheld.get(endOf(image)) ?? {};
          if (digest && workload === name) digests.set(image, digest);
          return image;
        });
      for (const { object } of objectsOf(shaped))
        replaceImagesOfObject(object, image => {
          const digest = digests.get(image);
          if (digest) return withDigest(image, digest);
          return isRehearsal ? image : pin(image);
        });
    },
  };
}
