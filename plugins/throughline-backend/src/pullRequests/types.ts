import type { PacedStep } from '../gitHosts/askHost';
import type { DeliveryStep } from '../model/rollouts/steps';

// These are stored as JSON. See database/format.ts before changing them.

/** One origin repo's pull request. It has no `writtenAt`, since it changes nothing that the stage runs. */
export interface ReleasePullRequestStep extends DeliveryStep, PacedStep {
  repo: string;
  /** Those of the repo that differ from what the stage runs. */
  workloads: Array<{ name: string; image: string; commit?: string }>;
  /** Stored before anything is written. */
  proposal?: Proposal;
  number?: number;
}

export interface Proposal {
  commit: string;
  branch: string;
  /** The branch's pull requests that were closed before this step began. Any other is its own. */
  closedBefore: number[];
}
