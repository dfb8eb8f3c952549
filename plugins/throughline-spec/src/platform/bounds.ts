import { listNames } from '../lint/suggest';
import { locateImage } from '../values/image';
import {
  fillPlaceholders,
  matchesPattern,
  type Placeholders,
} from './placeholders';
import type { Platform } from './platform';

/** Why the operator's `allowed.images` does not admit an image, or undefined if it does. */
export function explainForbiddenImage(
  platform: Platform,
  image: string,
  place: Placeholders,
): string | undefined {
  const patterns = platform.allowed?.images?.map(pattern =>
    fillPlaceholders(pattern, place),
  );
  const { registry, path } = locateImage(image);
  // Registry and path are matched apart, so that no path can pass for the end of a registry's name.
  const admits = (pattern: string): boolean => {
    const [host, ...rest] = pattern.split('/');
    return (
      matchesPattern(host, registry) &&
      (rest.length === 0 || matchesPattern(rest.join('/'), path))
    );
  };
  if (!patterns || patterns.some(admits)) return undefined;
  const choice =
    patterns.length > 0 ? `Keep to ${listNames(patterns)}, or ask` : 'Ask';
  return `the image ${registry}/${path} is not among the operator's allowed.images. ${choice} the operator to add it`;
}

/** Why the operator's `allowed.secrets` does not admit a Secret, or undefined if it does. */
export function explainForbiddenSecret(
  platform: Platform,
  secret: string,
  place: Placeholders,
): string | undefined {
  const patterns = platform.allowed?.secrets?.map(pattern =>
    fillPlaceholders(pattern, place),
  );
  if (!patterns || patterns.some(pattern => matchesPattern(pattern, secret)))
    return undefined;
  const choice =
    patterns.length > 0 ? `Keep to ${listNames(patterns)}, or ask` : 'Ask';
  return `the Secret ${secret} is not among the operator's allowed.secrets. ${choice} the operator to add it`;
}

/** Whether several apps may serve the host. With no list, those in FIAAS's mode may share any by path, as in FIAAS. */
export function isSharedHost(
  { sharedHosts, compatibility }: Platform,
  host: string,
): boolean {
  return sharedHosts
    ? sharedHosts.some(pattern => matchesPattern(pattern, host))
    : compatibility === 'fiaas';
}

/** Whether the operator's `opened.hosts` gives the stage a host, whichever of its workloads wants it. */
export function isOpenedHost(
  { opened }: Platform,
  host: string,
  place: Omit<Placeholders, 'workload'>,
): boolean {
  return (opened?.hosts ?? []).some(pattern =>
    matchesPattern(
      fillPlaceholders(pattern, { ...place, workload: '*' }),
      host,
    ),
  );
}

/** The default hosts of all scopes, with `*` for the workload. `fixed`: the suffix has no placeholder. */
export function defaultHostPatterns(
  { ingressSuffixes, scopes = {} }: Platform,
  place: Omit<Placeholders, 'workload'>,
): Array<{ pattern: string; fixed: boolean }> {
  return [
    ...ingressSuffixes,
    ...Object.values(scopes).flatMap(scope => scope.ingressSuffixes ?? []),
  ].map(suffix => ({
    pattern: `*.${fillPlaceholders(suffix, { ...place, workload: '*' })}`,
    fixed: !suffix.includes('{{'),
  }));
}
