import type {
  Attributes,
  StepState,
} from '@throughline/backstage-plugin-common';
import type { PodGroup } from '../../model/tracing/podGroups';
import type { PodRecord } from './PodRecord';

// These wait in the outbox, and are read after an upgrade: add only optional fields.

/** Which pods a step has waited for. */
export interface PodSearch {
  /** A check has none: its pods are those with `stamp`. */
  groups: PodGroup[];
  stamp?: string;
  traceId: string;
  /** How the wait ended. */
  outcome: StepState;
  /** A pod that was ready before this is not the step's. */
  since: number;
  /** When the wait ended. */
  until: number;
  /** How far the API server's clock was ahead of ours. */
  aheadMs: number;
  /** They have been traced up to being ready, and only a later failure is news. */
  onlyFailing?: boolean;
  /** An earlier step may have made some of the pods that have this trace's stamp. */
  sharesStamp?: boolean;
}

/** All that it takes to make the spans of one step's pods, but for their events. */
export interface PodLetter extends PodSearch {
  rolloutId: string;
  app: string;
  stage: string;
  namespace: string;
  parentSpanId: string;
  /** No span may start earlier. */
  from: number;
  /** Where the step itself made the pods: when it began to. */
  madeAt?: number;
  attributes: Attributes;
  /** Those to show, as the watches had them when the wait ended. */
  pods: PodRecord[];
  /** The watches lacked some. */
  isPartial: boolean;
}
