import type { Rehearsal } from '@throughline/backstage-plugin-common';
import type { App, AppEntity } from '../../model/apps';

export interface NameQuestion {
  /** The app that has the name now. */
  holder: App | undefined;
  hasRelease: boolean;
  /** The entities that the holder's workloads name in the cluster. */
  vouched: string[];
  /** The entity that would ask for the name. */
  entity: Pick<AppEntity, 'ref' | 'owner'>;
  /** Whether the holder's entity is in the same repo as this one. Absent if that is not known. */
  sameRepo?: boolean;
}

/** What `CatalogApps` would make of an entity with a source, before that entity is registered. */
export function judgeName({
  holder,
  hasRelease,
  vouched,
  entity,
  sameRepo,
}: NameQuestion): Rehearsal['name'] {
  if (!holder) return 'free';
  const { ref, source, missing, owner, nextOwner } = holder.entity;
  if (holder.life === 'decommissioning') return 'taken';
  if (ref !== entity.ref) {
    if (holder.life === 'decommissioned') return 'free';
    if (source !== undefined) return 'taken';
    return !hasRelease || vouched.includes(entity.ref ?? '')
      ? 'free'
      : 'needs-consent';
  }

  // With no repo to compare, only an entity that has a source already is certainly another.
  if (sameRepo === undefined)
    return source !== undefined && !missing ? 'taken' : 'own';
  if (!missing) return sameRepo ? 'own' : 'taken';
  if (!hasRelease) return 'free';
  return sameRepo && entity.owner === (nextOwner || owner) ? 'own' : 'taken';
}
