import { createBackend } from '@backstage/backend-defaults';
import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  AuthorizeResult,
  isResourcePermission,
} from '@backstage/plugin-permission-common';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';
import {
  appConditions,
  createAppConditionalDecision,
} from '@throughline/backstage-plugin-backend';
import { RESOURCE_TYPE_APP } from '@throughline/backstage-plugin-common';

// A backend in which people may read only the apps that they own. The demo's lets everyone read all.

const ownersOnly = createBackendModule({
  pluginId: 'permission',
  moduleId: 'owners-only',
  register(env) {
    env.registerInit({
      deps: { policy: policyExtensionPoint, userInfo: coreServices.userInfo },
      async init({ policy, userInfo }) {
        policy.setPolicy({
          async handle({ permission }, user) {
            if (!user || !isResourcePermission(permission, RESOURCE_TYPE_APP))
              return { result: AuthorizeResult.DENY };
            const info = await userInfo.getUserInfo(user.credentials);
            return createAppConditionalDecision(
              permission,
              appConditions.isOwner({ claims: info.ownershipEntityRefs }),
            );
          },
        });
      },
    });
  },
});

const backend = createBackend();
backend.add(import('@backstage/plugin-auth-backend'));
backend.add(import('@backstage/plugin-auth-backend-module-guest-provider'));
backend.add(import('@backstage/plugin-catalog-backend'));
backend.add(import('@backstage/plugin-permission-backend'));
backend.add(ownersOnly);
backend.add(import('@throughline/backstage-plugin-backend'));
backend.start().catch(error => {
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
});
