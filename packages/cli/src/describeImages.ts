import type { Follow, Release } from '@throughline/backstage-plugin-common';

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
  const found = reason ?? (latest && `the latest is ${latest}`);
  return `${name} follows ${address} (${rule}${group ? `, group ${group}` : ''})${found ? `: ${found}` : ''}`;
}
