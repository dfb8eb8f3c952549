import type { Store } from '../../database/Store';
import type { Claimant, HostClaim } from '../../model/hosts/types';
import { isNamespacesDefault } from './defaultHosts';

/** The apps that hold the stage's namespace. */
export async function tenantsOf(
  store: Store,
  { cluster, namespace }: Claimant,
): Promise<string[]> {
  return (await store.namespaceClaims.on(namespace))
    .filter(claim => claim.state === 'held' && claim.cluster === cluster)
    .map(({ app }) => app);
}

/** To an app that holds a namespace, an outsider's reservation of that namespace's default host counts for nothing. */
export function withoutOutsiders(
  claims: HostClaim[],
  claimant: Claimant,
  tenants: string[],
): HostClaim[] {
  if (!tenants.includes(claimant.app)) return claims;
  return claims.filter(
    ({ app, state, host }) =>
      state === 'served' ||
      tenants.includes(app) ||
      !isNamespacesDefault(claimant, host),
  );
}
