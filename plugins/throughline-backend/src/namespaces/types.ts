import type { Place } from '../rollouts/types';

/** An app's right to use a namespace. */
export interface NamespaceClaim extends Place {
  app: string;
  id: string;
  /** Of the Namespace object. Absent if that was missing or could not be read. */
  uid?: string;
  since: number;
  /**
   * `left`: the app was decommissioned there. `orphaned`: the app is gone altogether, so one
   * that has its name now is another app. Both still say whose things are in the namespace.
   */
  state: 'held' | 'left' | 'orphaned';
}
