import { parseEntityRef } from '@backstage/catalog-model';

/** Where the portal shows an entity's deployments, or one rollout among them. */
export function tabPath(entityRef: string, rollout?: string): string {
  const { namespace, kind, name } = parseEntityRef(entityRef);
  const entity = [namespace.toLowerCase(), kind.toLowerCase(), name]
    .map(encodeURIComponent)
    .join('/');
  return `/catalog/${entity}/deployments${rollout ? `?${new URLSearchParams({ rollout })}` : ''}`;
}
