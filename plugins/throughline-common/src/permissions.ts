import { createPermission } from '@backstage/plugin-permission-common';

/** The resource of the permissions on an app: an app, or one stage of it. See {@link appResourceRef}. */
export const RESOURCE_TYPE_APP = 'throughline-app';

/** `shop` for an app as a whole; `shop:prod` for what is done in one stage. */
export function appResourceRef(app: string, stage?: string): string {
  return stage === undefined ? app : `${app}:${stage}`;
}

/** See an app's status, releases, rollouts and traces. */
export const appReadPermission = createPermission({
  name: 'throughline.app.read',
  attributes: { action: 'read' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Read what a stage's containers printed, and the values of variables in diffs. Either may hold secrets. */
export const appLogsReadPermission = createPermission({
  name: 'throughline.app.logs.read',
  attributes: { action: 'read' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Cut a release, which then enters the automatic stages, and confirm what a release removes. */
export const appReleasePermission = createPermission({
  name: 'throughline.app.release',
  attributes: { action: 'create' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Decide what runs in a stage: promote, roll back, redeploy, retry, abort, adopt, pause and resume. */
export const appPromotePermission = createPermission({
  name: 'throughline.app.promote',
  attributes: { action: 'update' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Approve a release for a stage, which also takes being in one of its groups; and reject a release of the app. */
export const appApprovePermission = createPermission({
  name: 'throughline.app.approve',
  attributes: { action: 'update' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Put a hotfix in a stage past the stages before it, and past its soak, approvals, windows and freezes; and move the app to another pipeline. */
export const appBypassPermission = createPermission({
  name: 'throughline.app.bypass',
  attributes: { action: 'update' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Remove the objects and history of a stage, or of the whole app; and give the app to another entity. */
export const appDecommissionPermission = createPermission({
  name: 'throughline.app.decommission',
  attributes: { action: 'delete' },
  resourceType: RESOURCE_TYPE_APP,
});

/** Run `throughline doctor`, whose report names clusters, namespaces and missing rights. It has no resource. */
export const doctorReadPermission = createPermission({
  name: 'throughline.doctor.read',
  attributes: { action: 'read' },
});

/** The permissions on an app. */
export const throughlinePermissions = [
  appReadPermission,
  appLogsReadPermission,
  appReleasePermission,
  appPromotePermission,
  appApprovePermission,
  appBypassPermission,
  appDecommissionPermission,
];
