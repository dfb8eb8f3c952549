import { isDeepStrictEqual } from 'node:util';
import type { Store } from '../../database/Store';
import { indexByHost } from '../../model/hosts/overlap';
import type {
  Claimant,
  Holder,
  HostClaim,
  HostUse,
} from '../../model/hosts/types';
import { merge } from '../../model/hosts/usesOf';
import { explainTaken, holdersOf } from './explainTaken';
import { tenantsOf, withoutOutsiders } from './tenants';

/**
 * Adds the hosts to those that a stage serves, or takes none and says why. Safe to repeat.
 * `serving`: what the stage's own Ingresses have. `confirm` throws if the stage has moved on.
 */
export async function claimHosts(
  outer: Store,
  claimant: Claimant,
  wanted: HostUse[],
  {
    serving,
    keptPatterns,
    confirm,
  }: {
    serving: Holder[];
    keptPatterns: string[];
    confirm(store: Store): Promise<void>;
  },
): Promise<string | undefined> {
  const { app, stage, cluster } = claimant;
  const whose = { app, stage, state: 'served' } as const;
  const held = new Map(
    (await outer.hostClaims.of(whose)).map(claim => [claim.host, claim]),
  );
  const fresh = wanted.filter(({ host, paths }) => {
    const claim = held.get(host);
    const has = new Set(claim?.paths);
    return claim?.cluster !== cluster || paths.some(path => !has.has(path));
  });
  if (fresh.length === 0) return undefined;

  return outer.transaction(async store => {
    await store.apps.lock(app);
    await confirm(store);
    const claims = withoutOutsiders(
      await store.hostClaims.lockOverlapping(fresh.map(({ host }) => host)),
      claimant,
      await tenantsOf(store, claimant),
    );
    const holders = indexByHost([...holdersOf(claims, claimant), ...serving]);
    for (const use of fresh) {
      const refusal = explainTaken(
        use,
        claimant,
        holders(use.host),
        keptPatterns,
      );
      if (refusal) return refusal;
    }
    await store.hostClaims.replace(
      whose,
      merge([...(await store.hostClaims.of(whose)), ...fresh]).map(use => ({
        ...use,
        ...whose,
        cluster,
      })),
    );
    return undefined;
  });
}

/** After a success, with the app locked: frees the hosts and paths that the stage no longer serves. */
export async function freeOtherHosts(
  store: Store,
  { app, stage }: Pick<Claimant, 'app' | 'stage'>,
  served: HostUse[],
): Promise<void> {
  const whose = { app, stage, state: 'served' } as const;
  const uses = new Map(served.map(use => [use.host, use]));
  const before = await store.hostClaims.of(whose);
  const after = before.flatMap((claim): HostClaim[] => {
    const use = uses.get(claim.host);
    return use ? [{ ...claim, ...use }] : [];
  });
  if (!isDeepStrictEqual(after, before))
    await store.hostClaims.replace(whose, after);
}
