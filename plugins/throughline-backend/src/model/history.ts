import type { GroupStep } from './rollouts/steps';
import type { Plan, RolloutSummary } from './rollouts/types';

export interface PastRollout extends Pick<
  RolloutSummary,
  | 'app'
  | 'sequence'
  | 'createdAt'
  | 'stage'
  | 'release'
  | 'state'
  | 'traceId'
  | 'finishedAt'
> {
  releasedAt: number;
  /** When the commits were written that came with its release, and with those before it that had no rollout. */
  committedAt?: number[];
  /** The traces that it links to, if its release was discovered: such a release is cut anew in each stage. */
  upstream: string[];
  /** Its workloads' versions, if its release was discovered: going back to old ones cuts a new release. */
  versions?: string;
  /** Only if it failed or was aborted. */
  root?: GroupStep;
  /** Likewise, and if it was planned. */
  plan?: Plan;
}

/** One change in one stage, with all attempts in a row to make it. */
export interface DoraDeployment {
  release: number;
  /** When its first attempt ended. */
  at: number;
  /** When an attempt succeeded. */
  deliveredAt?: number;
  /** One for each commit that it brought. Absent if the stage has had this release, or a newer one, before. */
  leadTimesMs?: number[];
  /** When its first attempt failed or, if it was rolled back, when it went live. */
  failedAt?: number;
}

export interface Period {
  since: number;
  until: number;
}
