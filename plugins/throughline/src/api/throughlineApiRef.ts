import { createApiRef } from '@backstage/frontend-plugin-api';
import type { ThroughlineClient } from '@throughline/backstage-plugin-common';

/** The calls that the portal makes to Throughline's backend. */
export type ThroughlineApi = Pick<
  ThroughlineClient,
  | 'getStatus'
  | 'retry'
  | 'abort'
  | 'continueCanary'
  | 'listRollouts'
  | 'getRollout'
  | 'getTrace'
  | 'getCheckLogs'
  | 'getWorkloadLogs'
  | 'pause'
  | 'resume'
  | 'listEvents'
  | 'requestPromotion'
  | 'withdrawPromotion'
  | 'approve'
  | 'rollBack'
  | 'bypass'
  | 'reject'
  | 'reinstate'
  | 'confirmRemoval'
  | 'createRelease'
  | 'getRelease'
  | 'listReleases'
  | 'getDiff'
  | 'getChanges'
  | 'findCommit'
  | 'findCommitInFleet'
  | 'redeploy'
  | 'restart'
  | 'listEdits'
  | 'listObjects'
  | 'getPodLogs'
  | 'getDora'
  | 'listApps'
  | 'listApprovals'
  | 'getFleet'
  | 'getFleetDora'
>;

export const throughlineApiRef = createApiRef<ThroughlineApi>().with({
  id: 'plugin.throughline.client',
  pluginId: 'throughline',
});
