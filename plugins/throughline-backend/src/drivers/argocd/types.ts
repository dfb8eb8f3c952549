import type { DeliveryStepBase } from '../../model/rollouts/types';
import type { SyncRequest } from './claims';

// These are stored as JSON: add only optional fields.

export interface ArgoTarget {
  /** Where the Application lives, which need not be where its workloads run. */
  cluster: string;
  namespace: string;
  application: string;
  timeoutMs: number;
}

/** Sets the release's values on an Application, and has it synced. */
export interface SyncStep extends DeliveryStepBase {
  kind: 'sync';
  /** Its last. */
  request?: SyncRequest;
  /** It has asked for a new comparison since that request. */
  refreshed?: boolean;
  /** Its deadline counts from here. A pause resets it. */
  waitingSince?: number;
  /** When the values were synced, by Argo CD's clock. An older status says nothing of them. */
  syncedAt?: string;
  /** What may undo the edit later. */
  warning?: string;
}
