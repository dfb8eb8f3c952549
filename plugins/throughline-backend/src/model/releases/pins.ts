import {
  explainInvalidImage,
  locateImage,
  splitImage,
  type WorkloadDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Snapshot, UnpinnedCause } from './types';

export const UNPINNED: Record<UnpinnedCause, string> = {
  unlisted: 'its registry is not in throughline.registries.remotes',
  forbidden: 'the operator has listed its registry only for other apps',
  off: 'the operator has turned pinning off for its registry',
  earlier:
    'it was released before its registry was listed. "throughline release --pin" pins it',
  field: "it is in a custom resource's own field, and not in a container",
  tag: 'its chart gets only a tag. Give set.helm.digest too or, if the chart puts its tag in no label, write tagWithDigest for tag',
  placeholder: 'it is a placeholder for the cluster to fill in',
};

/** The same text for each way to write one repository, such as `docker.io/library/nginx`. */
export function repositoryNameOf(image: string): string {
  const { registry, path } = locateImage(image);
  return `${registry}/${path}`;
}

/** The same, with the tag. */
export function tagNameOf(image: string): string {
  return `${repositoryNameOf(image)}:${splitImage(image).tag ?? 'latest'}`;
}

export function withoutDigest(image: string): string {
  return image.split('@')[0];
}

/** The tag stays, since people and version labels read it. */
export function withDigest(image: string, digest: string): string {
  const { repository, tag = 'latest' } = splitImage(image);
  return `${repository}:${tag}@${digest}`;
}

/** Whether a digest would reach its chart on the tag's key. Many charts put that in a label, where no digest is valid. */
export function lacksDigestKey({ set }: WorkloadDefinition): boolean {
  const { tag, digest, tagWithDigest } = set?.helm ?? {};
  return Boolean(tag && !digest && !tagWithDigest);
}

/** Whether `image` is `written`, pinned or not. */
export function isPinOf(image: string, written: string | undefined): boolean {
  const { digest } = splitImage(image);
  return (
    image === written ||
    (!!digest && !!written && image === withDigest(written, digest))
  );
}

/** Istio's injector replaces `auto`. */
export function isPlaceholder(image: string): boolean {
  return image === 'auto' || explainInvalidImage(image) !== undefined;
}

/** Gives an image the digest that the release holds for its tag, if it has none of its own. */
export function pinnerOf({
  images = [],
}: Pick<Snapshot, 'images'>): (image: string) => string {
  const digests = new Map(
    images
      .filter(({ image, digest }) => digest && !image.includes('@'))
      .map(({ image, digest }) => [tagNameOf(image), digest]),
  );
  return image => {
    const digest = !image.includes('@') && digests.get(tagNameOf(image));
    return digest ? withDigest(image, digest) : image;
  };
}
