import { judgeByCounts } from '../../readiness/judgeByCounts';
import { restartByAnnotation } from '../restartByAnnotation';
import type { WorkloadKind } from '../types';

export const daemonSetKind: WorkloadKind = {
  name: 'DaemonSet',
  resource: 'daemonsets.apps',
  availability: 'optional',
  countPods: ({ status = {} }) => ({
    wanted: status.desiredNumberScheduled ?? 0,
    total: status.currentNumberScheduled ?? 0,
    updated: status.updatedNumberScheduled ?? 0,
    available: status.numberAvailable ?? 0,
  }),
  restartPatch: restartByAnnotation,
  judge: live => judgeByCounts(live, {}),
};
