import { RELATION_OWNED_BY } from '@backstage/catalog-model';
import { useAsyncEntity } from '@backstage/plugin-catalog-react';
import { usePermission } from '@backstage/plugin-permission-react';
import {
  appApprovePermission,
  appBypassPermission,
  appLogsReadPermission,
  appPromotePermission,
  appReleasePermission,
  appResourceRef,
  type throughlinePermissions,
} from '@throughline/backstage-plugin-common';
import { useNames } from '../display/useNames';

export interface StagePermission {
  allowed: boolean;
  /** Why not. Absent while the answer is on its way. */
  refusal?: string;
}

/** To finish "You may not … shop". */
const DEEDS: Record<string, string> = {
  [appPromotePermission.name]: 'change',
  [appBypassPermission.name]: 'hotfix',
  [appReleasePermission.name]: 'cut or confirm releases of',
  [appApprovePermission.name]: 'reject or reinstate releases of',
  [appLogsReadPermission.name]: 'read the logs of',
};

/** With no stage, for the app as a whole. Backstage sends the questions of one render in one request. */
export function useStagePermission(
  permission: (typeof throughlinePermissions)[number],
  app: string,
  stage?: string,
): StagePermission {
  const { allowed, loading, error } = usePermission({
    permission,
    resourceRef: appResourceRef(app, stage),
  });
  const { entity } = useAsyncEntity();
  const withNames = useNames();
  if (allowed || loading) return { allowed };
  if (error)
    return {
      allowed,
      refusal: 'Your permissions could not be checked. Reload to try again.',
    };
  // The policy is the operator's and says only no, so the owner is someone to ask, and not known to be allowed.
  const owner = entity?.relations?.find(
    ({ type }) => type === RELATION_OWNED_BY,
  )?.targetRef;
  const remedy = owner
    ? `Ask ${withNames(owner)}, which owns it.`
    : `Ask the portal's operator for the permission ${permission.name}.`;
  const deed = DEEDS[permission.name] ?? 'do this to';
  return {
    allowed,
    refusal: `You may not ${deed} ${app}${stage ? ` in ${stage}` : ''}. ${remedy}`,
  };
}
