import { useRouteRef } from '@backstage/core-plugin-api';
import { useEntityRefLink } from '@backstage/plugin-catalog-react';
import { rootRouteRef, TAB_PATH } from '../routes';

const appsUnder = (root: string) => `${root.replace(/\/$/, '')}/apps/`;

/** The app that a path under the fleet page names, if any. */
export function appInPath(root: string, pathname: string): string | undefined {
  const prefix = appsUnder(root);
  if (!pathname.startsWith(prefix)) return undefined;
  const [name] = pathname.slice(prefix.length).split('/');
  try {
    return decodeURIComponent(name) || undefined;
  } catch {
    return name;
  }
}

/** Where an app's deployments are: on its entity's tab or, if the catalog has none, under the fleet page. */
export function useAppLink(): (app: {
  app: string;
  entityRef?: string;
  entityMissing?: boolean;
}) => string {
  const root = useRouteRef(rootRouteRef)();
  const entityLink = useEntityRefLink();
  return ({ app, entityRef, entityMissing }) =>
    entityRef === undefined || entityMissing
      ? appsUnder(root) + encodeURIComponent(app)
      : `${entityLink(entityRef)}/${TAB_PATH}`;
}
