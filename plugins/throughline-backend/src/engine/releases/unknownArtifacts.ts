import type { Problem } from '@throughline/backstage-plugin-common';

/**
 * Where the source declares artifacts, another name is most likely a slip: its version would be set nowhere, and the
 * release would succeed. A name that the app's releases already record is none.
 */
export function findUnknownArtifacts(
  app: string,
  names: Record<'requested' | 'declared' | 'recorded', string[]>,
): Problem[] {
  const { requested, declared, recorded } = names;
  if (declared.length === 0) return [];
  const known = new Set([...declared, ...recorded]);
  return requested
    .filter(name => !known.has(name))
    .map(name => ({
      severity: 'error',
      message: `${app} has no artifact "${name}".`,
      fix: `Use one of ${declared.join(', ')}. To record a version that is set nowhere, use --metadata.`,
    }));
}
