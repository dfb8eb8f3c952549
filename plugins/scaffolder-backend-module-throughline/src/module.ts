import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { ScmIntegrations } from '@backstage/integration';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { parseSharedChecks } from '@throughline/backstage-plugin-spec';
import { createActions } from './createActions';

/** Adds the `throughline:*` actions to the scaffolder. */
export const scaffolderModuleThroughline = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'throughline',
  register({ registerInit }) {
    registerInit({
      deps: {
        scaffolder: scaffolderActionsExtensionPoint,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        config: coreServices.rootConfig,
        discovery: coreServices.discovery,
        permissions: coreServices.permissions,
      },
      async init({ scaffolder, config, ...services }) {
        const integrations = ScmIntegrations.fromConfig(config);
        // The backend plugin reports what is wrong with these.
        const shared = config.getOptional('throughline.sharedChecks');
        const source = {
          shared: parseSharedChecks(Array.isArray(shared) ? shared : []).checks,
        };
        const portalUrl = (
          config.getOptionalString('app.baseUrl') ?? ''
        ).replace(/\/$/, '');
        scaffolder.addActions(
          ...createActions({
            source,
            integrations,
            portal: { ...services, portalUrl },
          }),
        );
      },
    });
  },
});
