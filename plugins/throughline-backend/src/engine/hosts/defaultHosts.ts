import {
  defaultHostPatterns,
  isOpenedHost,
  matchesPattern,
} from '@throughline/backstage-plugin-spec';
import { PLACEHOLDER } from '../../config/template';
import { isWildcard } from '../../model/hosts/overlap';
import type { Claimant } from '../../model/hosts/types';
import type { Stage } from '../../model/pipelines';

/**
 * The default hosts of every app and stage, also of those that are yet to come, with `*` for a name.
 * A suffix with no placeholder is left out: a host under it is no more one app's than another's.
 */
export function keptPatternsOf(
  stages: Array<Pick<Stage, 'name' | 'namespace' | 'platform'>>,
): string[] {
  const patterns = stages.flatMap(({ name, namespace, platform }) =>
    defaultHostPatterns(platform, {
      app: '*',
      stage: name,
      namespace: namespace.replace(PLACEHOLDER, (_, variable) =>
        variable === 'stage' ? name : '*',
      ),
    }),
  );
  return [
    ...new Set(
      patterns.filter(({ fixed }) => !fixed).map(({ pattern }) => pattern),
    ),
  ];
}

/** Whether one of the stage's workloads could have the host as its default. */
export function isOwnDefault(claimant: Claimant, host: string): boolean {
  return defaultHostPatterns(claimant.platform, claimant).some(
    ({ pattern, fixed }) =>
      !(fixed && isWildcard(host)) &&
      pattern.split('.').length === host.split('.').length &&
      couldMeet(pattern, host),
  );
}

/** Whether the host is a default one that has the name of the stage's namespace in it. */
export function isNamespacesDefault(claimant: Claimant, host: string): boolean {
  return defaultHostPatterns(claimant.platform, claimant).some(
    ({ pattern, fixed }) =>
      !fixed &&
      pattern.includes(claimant.namespace) &&
      pattern.split('.').length === host.split('.').length &&
      couldMeet(pattern, host),
  );
}

/** Why a host is kept for another app or stage, if it is. */
export function explainKept(
  host: string,
  claimant: Claimant,
  keptPatterns: string[],
): string | undefined {
  const pattern = keptPatterns.find(one => couldMeet(one, host));
  if (
    !pattern ||
    isOwnDefault(claimant, host) ||
    isOpenedHost(claimant.platform, host, claimant)
  )
    return undefined;
  return `The host ${host} is kept for the default hosts of other apps and stages, ${pattern}. Use another, or ask the operator to add it to platform.opened.hosts`;
}

/** Whether a host is one that the pattern gives, or a wildcard over one. */
function couldMeet(pattern: string, host: string): boolean {
  const patterns = pattern.split('.').reverse();
  const labels = host.split('.').reverse();
  const wild = isWildcard(host);
  return (
    (wild
      ? patterns.length >= labels.length
      : patterns.length === labels.length) &&
    (wild ? labels.slice(0, -1) : labels).every((label, index) =>
      matchesPattern(patterns[index], label, 1),
    )
  );
}
