import type { Clusters } from '../../kubernetes/Clusters';
import type { LeafReport } from '../../model/rollouts/steps';
import type { AwaitingStep } from '../kinds/types';
import type { ReadinessContext } from '../RolloutContext';
import type { OnDemandWatches } from '../watching/OnDemandWatches';

/** Waits until the stage runs one workload's released version. The node package's `arrivalStep` makes it. */
export interface ArriveStep extends AwaitingStep {
  timeoutMs: number;
  /** What puts the release in the cluster, such as "Application shop". */
  deployer: string;
  /** Since when its objects have had that version. Only readiness is then left. */
  arrivedAt?: number;
  /** The object being waited for, such as `Deployment api`. */
  awaited?: string;
}

export interface ArrivalServices {
  clusters: Clusters;
  /** Of the namespaces that stages hand their releases over to. */
  delivered: OnDemandWatches;
  settings: ReadinessContext['settings'];
}

/** What a driver knows of an arrival beyond the stage's namespace. */
export interface ArrivalHooks {
  /** Throws if a release that has not arrived yet never will. */
  whileMissing?(): Promise<void>;
  /** Answers in the namespace's place, where that may not be read. */
  whenUnreadable?(): Promise<LeafReport<ArriveStep>>;
}
