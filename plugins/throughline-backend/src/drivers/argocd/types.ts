import type { DeliveryStep } from '../../model/rollouts/steps';
import type { SyncRequest } from './claims';

// The destination and the step are stored as JSON. See database/format.ts before changing them.

export interface ArgoDestination {
  /** Where the Application lives, which need not be where its workloads run. */
  cluster: string;
  namespace: string;
  application: string;
  timeoutMs: number;
  /** Another driver has put the release where the Application reads it, so no value is set. */
  follows: boolean;
}

/** Sets the release's values on an Application, and has it synced. */
export interface SyncStep extends DeliveryStep {
  /** Its last. */
  request?: SyncRequest;
  /** It has asked for a new comparison since that request. */
  refreshed?: boolean;
  /** Its deadline counts from here. A pause resets it. */
  waitingSince?: number;
  /** When the values were synced, by Argo CD's clock. An older status says nothing of them. */
  syncedAt?: string;
  /** What each source was synced to. */
  revisions?: string[];
  /** What may undo the edit later. */
  warning?: string;
  /** The values are synced, and it has asked for pruning. `reason` is what it will succeed with. */
  pruning?: { since: number; reason: string };
}
