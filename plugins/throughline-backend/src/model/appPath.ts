import { parseEntityRef } from '@backstage/catalog-model';
import type { App, AppEntity } from './apps';
import type { Rollout } from './rollouts/types';

/** Where the portal shows an app: on its entity's tab or, if the catalog has no entity of it, under the fleet page. */
export function appPath({
  name,
  entity: { ref, missing },
}: Pick<App, 'name'> & { entity: Pick<AppEntity, 'ref' | 'missing'> }): string {
  if (ref === undefined || missing)
    return `/throughline/apps/${encodeURIComponent(name)}`;
  const entity = parseEntityRef(ref);
  const path = [
    entity.namespace.toLowerCase(),
    entity.kind.toLowerCase(),
    entity.name,
  ]
    .map(encodeURIComponent)
    .join('/');
  return `/catalog/${path}/deployments`;
}

export function rolloutPath({
  id,
  app,
  target,
}: Pick<Rollout, 'id' | 'app' | 'target'>): string {
  const entity = { ref: target.entity?.ref, missing: target.entityMissing };
  return `${appPath({ name: app, entity })}?${new URLSearchParams({ rollout: id })}`;
}
