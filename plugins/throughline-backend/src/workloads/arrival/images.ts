import { splitImage } from '@throughline/backstage-plugin-spec';

/** An image's name as a container runtime resolves it: `nginx` is `docker.io/library/nginx`. */
export function repositoryOf(image: string): string {
  const { repository } = splitImage(image);
  const [, host = 'docker.io', path = repository] =
    /^(localhost|[^/.:]*[.:][^/]*)\/(.*)$/.exec(repository) ?? [];
  const registry = host
    .toLowerCase()
    .replace(/^(index|registry-1)\.(?=docker\.io$)/, '');
  return registry === 'docker.io' && !path.includes('/')
    ? `${registry}/library/${path}`
    : `${registry}/${path}`;
}

/** A released digest decides alone. Without one the tag does, since admission may pin what it finds. */
export function isImage(live: string, released: string): boolean {
  const [found, wanted] = [splitImage(live), splitImage(released)];
  if (repositoryOf(live) !== repositoryOf(released)) return false;
  if (wanted.digest) return found.digest === wanted.digest;
  return (
    (found.tag ?? (found.digest ? undefined : 'latest')) ===
    (wanted.tag ?? 'latest')
  );
}
