const REGISTRY =
  /^([a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*|\[[a-f\d:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[a-z\d]+((\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[-\w.]{0,127}$/;
const DIGEST = /^(sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128})$/;

export interface ImageParts {
  repository: string;
  tag?: string;
  digest?: string;
}

export function splitImage(image: string): ImageParts {
  const at = image.indexOf('@');
  const name = at < 0 ? image : image.slice(0, at);
  const digest = at < 0 ? undefined : image.slice(at + 1);
  // A colon before the last slash is the registry's port.
  const colon = name.indexOf(':', name.lastIndexOf('/') + 1);
  if (colon < 0) return { repository: name, digest };
  return {
    repository: name.slice(0, colon),
    tag: name.slice(colon + 1),
    digest,
  };
}

/** Where a container runtime would pull an image from: `nginx` is `library/nginx` at `docker.io`. */
export function locateImage(image: string): { registry: string; path: string } {
  const { repository } = splitImage(image);
  const [first, ...rest] = repository.split('/');
  const isRegistry =
    rest.length > 0 && (/[.:A-Z]/.test(first) || first === 'localhost');
  const registry = isRegistry
    ? first.toLowerCase().replace(/^index\.docker\.io$/, 'docker.io')
    : 'docker.io';
  const path = isRegistry ? rest.join('/') : repository;
  return {
    registry,
    path:
      registry === 'docker.io' && !path.includes('/')
        ? `library/${path}`
        : path,
  };
}

export function explainInvalidTag(tag: string): string | undefined {
  return TAG.test(tag)
    ? undefined
    : 'it must be 1 to 128 letters, digits, "_", "." or "-", and start with neither of the last two';
}

/** Why a text is not a container image reference, or undefined if it is one. */
export function explainInvalidImage(image: string): string | undefined {
  if (image === '') return 'it is empty';
  if (/\s/.test(image)) return 'it must not hold spaces';
  if (image.includes('://'))
    return 'it must not start with a scheme such as https://';
  if (/[${]/.test(image))
    return 'it holds a variable that nothing has filled in';

  const { repository, tag, digest } = splitImage(image);
  if (repository.length > 255) return 'its name is longer than 255 characters';
  const parts = repository.split('/');
  const hasRegistry = parts.length > 1 && /[.:]/.test(parts[0]);
  if (hasRegistry && !REGISTRY.test(parts[0]))
    return 'its registry must be a host name, with or without a port';
  if (!parts.slice(hasRegistry ? 1 : 0).every(part => PATH_PART.test(part))) {
    return 'its name must be lower-case letters and digits, joined by "/", ".", "_" or "-"';
  }
  if (tag !== undefined && !TAG.test(tag)) {
    return 'its tag must be 1 to 128 letters, digits, "_", "." or "-", and start with neither of the last two';
  }
  if (digest !== undefined && !DIGEST.test(digest))
    return 'its digest must be sha256: and 64 lower-case hex digits';
  return undefined;
}

/** What people call an image's version: its tag, else its digest's first 12 hex digits, else `latest`. */
export function imageVersion(image: string): string {
  const { tag, digest } = splitImage(image);
  return tag || digest?.split(':')[1]?.slice(0, 12) || 'latest';
}

/** A tag that moves is pulled each time. FIAAS takes any that starts with `latest` for one. */
export function pullPolicy(image: string, fiaas: boolean): string {
  const { tag = 'latest', digest } = splitImage(image);
  const moves = fiaas ? tag.startsWith('latest') : tag === 'latest';
  return moves && !digest ? 'Always' : 'IfNotPresent';
}
