import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  AuthorizeResult,
  isPermission,
  isResourcePermission,
  type Permission,
  type PolicyDecision,
} from '@backstage/plugin-permission-common';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';
import {
  appConditions,
  createAppConditionalDecision,
} from '@throughline/backstage-plugin-backend';
import {
  appApprovePermission,
  appBypassPermission,
  appDecommissionPermission,
  appReadPermission,
  doctorReadPermission,
  RESOURCE_TYPE_APP,
} from '@throughline/backstage-plugin-common';

const RELEASE_MANAGERS = 'group:default/release-managers';
// Listed, since "not prod" would also hold for a whole app, whose decommission removes prod.
const DISPOSABLE_STAGES = ['dev', 'hardening', 'preview'];

/** `claims`: the user and their groups; undefined for someone who is not signed in. */
export function decide(
  permission: Permission,
  claims: string[] | undefined,
): PolicyDecision {
  if (isPermission(permission, doctorReadPermission))
    return {
      result: claims?.includes(RELEASE_MANAGERS)
        ? AuthorizeResult.ALLOW
        : AuthorizeResult.DENY,
    };
  if (!isResourcePermission(permission, RESOURCE_TYPE_APP))
    return { result: AuthorizeResult.ALLOW };
  if (!claims) return { result: AuthorizeResult.DENY };
  if (isPermission(permission, appReadPermission))
    return { result: AuthorizeResult.ALLOW };

  const owner = appConditions.isOwner({ claims });
  if (isPermission(permission, appDecommissionPermission))
    return createAppConditionalDecision(permission, {
      allOf: [owner, appConditions.isStage({ stages: DISPOSABLE_STAGES })],
    });

  if (claims.includes(RELEASE_MANAGERS)) {
    if (isPermission(permission, appApprovePermission))
      return { result: AuthorizeResult.ALLOW };
    if (isPermission(permission, appBypassPermission))
      return createAppConditionalDecision(permission, {
        anyOf: [owner, appConditions.isStage({ stages: ['prod'] })],
      });
  }
  return createAppConditionalDecision(permission, owner);
}

export default createBackendModule({
  pluginId: 'permission',
  moduleId: 'demo-policy',
  register(env) {
    env.registerInit({
      deps: { policy: policyExtensionPoint, userInfo: coreServices.userInfo },
      async init({ policy, userInfo }) {
        policy.setPolicy({
          async handle({ permission }, user) {
            const info = user && (await userInfo.getUserInfo(user.credentials));
            return decide(permission, info?.ownershipEntityRefs);
          },
        });
      },
    });
  },
});
