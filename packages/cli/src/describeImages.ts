import type {
  Follow,
  Problem,
  Release,
} from '@throughline/backstage-plugin-common';

export function describeUnpinned({ images = [] }: Release): string[] {
  return images.flatMap(({ image, unpinned }) =>
    unpinned ? `Not pinned: ${image}, because ${unpinned}.` : [],
  );
}

export function describePins(release: Release): string[] {
  const { images = [] } = release;
  if (images.length === 0) return [];
  const pinned = images.filter(({ digest }) => digest).length;
  return [
    `Images pinned to a digest: ${pinned} of ${images.length}`,
    ...describeUnpinned(release),
  ];
}

export function describeFollow(follow: Follow): string {
  const { name, address, rule, group, latest, reason } = follow;
  const found = (reason ?? (latest && `the latest is ${latest}`))?.replace(
    /(sha256:[0-9a-f]{12})[0-9a-f]+/g,
    '$1',
  );
  return `${name} follows ${address} (${rule}${group ? `, group ${group}` : ''})${found ? `: ${found}` : ''}`;
}

/** A refused release is the problem of each tag in it, and is given once. */
export function problemsOf(follows: Follow[]): Problem[] {
  const all = follows.flatMap(({ problem }) => problem ?? []);
  return [...new Map(all.map(one => [JSON.stringify(one), one])).values()];
}
