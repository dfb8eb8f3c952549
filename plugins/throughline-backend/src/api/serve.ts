import type {
  AuthService,
  HttpRouterService,
  PermissionsRegistryService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type { Settings } from '../config/settings';
import type { RunningTracker } from '../reporting/running/RunningTracker';
import type { Telemetry } from '../reporting/telemetry/Telemetry';
import { appOperations, type AppServices } from './appOperations';
import { Approvers } from './Approvers';
import { Authorizer } from './Authorizer';
import { changesOperations } from './changes/changesOperations';
import {
  doctorOperations,
  type DoctorServices,
} from './doctor/doctorOperations';
import { doraOperations } from './doraOperations';
import { fleetOperations } from './fleetOperations';
import { liveOperations } from './liveOperations';
import { registerPermissions } from './permissions';
import {
  promotionOperations,
  type PromotionServices,
} from './promotionOperations';
import { readOperations } from './readOperations';
import { registerActions } from './registerActions';
import {
  rehearsalOperations,
  type RehearsalServices,
} from './rehearsal/rehearsalOperations';
import { createRouter, HEALTH_PATH, type RouterServices } from './routes';
import { withFreshRunning } from './withFreshRunning';
import { writeOperations, type WriteServices } from './writeOperations';

export interface ApiServices
  extends
    WriteServices,
    AppServices,
    DoctorServices,
    Omit<RehearsalServices, 'settings'>,
    Omit<PromotionServices, 'approvers'>,
    Omit<RouterServices, 'authorizer'> {
  actionsRegistry: ActionsRegistryService;
  auth: AuthService;
  catalog: CatalogService;
  httpRouter: HttpRouterService;
  permissions: PermissionsService;
  permissionsRegistry: PermissionsRegistryService;
  settings: Settings;
  running: RunningTracker;
  telemetry: Telemetry;
}

/** Offers the routes, the actions and the permissions. */
export function serve(given: ApiServices): void {
  const services = {
    ...given,
    authorizer: new Authorizer(given, given.settings.serviceTokens),
    approvers: new Approvers(given.catalog, given.auth),
  };
  const operations = {
    ...readOperations(services),
    ...changesOperations(services),
    ...liveOperations(services),
    ...fleetOperations(services),
    ...writeOperations(services),
    ...appOperations(services),
    ...promotionOperations(services),
    ...doctorOperations(services),
    ...doraOperations(services),
    ...rehearsalOperations(services),
  };
  registerPermissions(services.permissionsRegistry, services.apps);
  registerActions(services.actionsRegistry, services);
  services.httpRouter.addAuthPolicy({
    path: HEALTH_PATH,
    allow: 'unauthenticated',
  });
  services.httpRouter.use(
    createRouter(withFreshRunning(operations, services.running), services),
  );
}
