import type { Store } from '../../database/Store';
import type { ArrivalServices } from '../../workloads/arrival/types';
import type { CheckRevisions } from '../../workloads/evidence/types';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { Applications } from './Applications';
import type { ArgoDestination } from './types';

export interface ArgoServices extends ArrivalServices {
  store: Store;
  applications: Applications;
  /** Of the driver that a sync may follow. */
  checkRevisions: CheckRevisions;
}

export type ArgoContext = RolloutContext<ArgoDestination> & ArgoServices;
