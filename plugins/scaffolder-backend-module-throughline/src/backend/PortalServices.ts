import type {
  AuthService,
  DiscoveryService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import type { CatalogService } from '@backstage/plugin-catalog-node';

/** What the actions need to ask the portal's other plugins. */
export interface PortalServices {
  auth: AuthService;
  catalog: CatalogService;
  discovery: DiscoveryService;
  permissions: PermissionsService;
  /** The portal's `app.baseUrl`. */
  portalUrl: string;
}
