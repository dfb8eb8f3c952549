import {
  appApprovePermission,
  appBypassPermission,
  appDecommissionPermission,
  appLogsReadPermission,
  appPromotePermission,
  appReadPermission,
  appReleasePermission,
} from '@throughline/backstage-plugin-common';

const ACTIONS: Record<string, (app: string) => string> = {
  [appReadPermission.name]: app => `see ${app}`,
  [appLogsReadPermission.name]: app => `read the logs of ${app}`,
  [appReleasePermission.name]: app => `release ${app}`,
  [appPromotePermission.name]: app => `promote, roll back or pause ${app}`,
  [appApprovePermission.name]: app => `approve or reject releases of ${app}`,
  [appBypassPermission.name]: app => `bypass the promotion policy for ${app}`,
  [appDecommissionPermission.name]: app => `remove or give away ${app}`,
};

/** What the caller cannot do, and whom to ask. `owner`: the app's, if the policy would have let its owner. */
export function explainDenial(
  permission: string,
  { app, stage }: { app: string; stage?: string },
  owner?: string,
): string {
  const action = ACTIONS[permission] ?? (it => `do that to ${it}`);
  const where = stage === undefined ? '' : ` in ${stage}`;
  return owner
    ? `Only ${owner}, which owns ${app}, can ${action('it')}${where}. Ask them, or ask the portal's operator for the permission ${permission}.`
    : `You are not allowed to ${action(app)}${where}. Ask the portal's operator for the permission ${permission}.`;
}
