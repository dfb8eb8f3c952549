import type { Diagnosis } from '@throughline/backstage-plugin-common';
import type { StepBase } from '../../model/rollouts/types';

/** Waits until the stage runs one workload's released version. Stored as JSON: add only optional fields. */
export interface ArriveStep extends StepBase {
  kind: 'arrive';
  /** Since when its objects have had that version. Only readiness is then left. */
  arrivedAt?: number;
  /** When a rendered Deployment was ready, if certificates were then waited for. */
  readyAt?: number;
  /** The furthest that the object being waited for has come, and when. */
  progress?: { count: number; at: number };
  /** That object, such as `Deployment api`. */
  awaited?: string;
  diagnosis?: Diagnosis;
}
