import type { DeliveryStepBase } from '../model/rollouts/types';

// These are stored as JSON: add only optional fields.

export interface ReleasePullRequestTarget {
  base: string;
  /** The branch whose tip stands in for a commit that is not known. */
  head?: string;
  wait: boolean;
  /** Patterns that narrow `allowedSources`. */
  allowedOrigins?: string[];
}

/** One origin repo's pull request. It has no `writtenAt`, since it changes nothing that the stage runs. */
export interface ReleasePullRequestStep extends DeliveryStepBase {
  kind: 'release-pull-request';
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
