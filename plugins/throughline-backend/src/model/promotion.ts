import type * as api from '@throughline/backstage-plugin-common';
import type { App } from './apps';

// These are stored as JSON. See database/format.ts before changing them.

export interface Verdict {
  by: string;
  time: number;
  reason?: string;
}

/** A rejection, or the undoing of one. */
export interface ReleaseVerdict
  extends Verdict, Pick<api.ReleaseVerdict, 'kind' | 'release'> {}

/** A stretch of time that a release spent waiting for one thing. */
export interface WaitPeriod {
  kind: api.WaitKind;
  since: number;
  /** Absent while it lasts. */
  until?: number;
}

/** How and why a release came to be put in a stage. */
export interface Decision extends Pick<
  api.Decision,
  'kind' | 'reason' | 'bypassed' | 'rolledBack' | 'takeOver' | 'restart'
> {
  requestedAt?: number;
  approvals?: Verdict[];
  waits?: Array<Required<WaitPeriod>>;
}

/** A release in a stage's line. It starts as soon as the stage's policy allows. */
export interface PendingPromotion {
  release: number;
  since: number;
  /** The first to ask comes first. Empty if only a rule did. */
  askers: string[];
  /** When the first of them asked. */
  requestedAt?: number;
  reason?: string;
  takeOver?: boolean;
  waits: WaitPeriod[];
}

/** What has been said of a release, apart from its rollouts. */
export interface Mark extends Verdict {
  release: number;
  kind: 'approved' | 'rejected' | 'rolled-back' | 'confirmed';
  /** Empty for a rejection or a confirmation, which hold everywhere. */
  stage: string;
  /** Those of the stage's groups that an approver was in. */
  memberOf?: string[];
  /** How commits may name an approver, as `aliasesOf` gives it. Only where the stage excludes authors. */
  aliases?: string[];
  /** What a confirmation lets the release remove. */
  removals?: Array<Pick<api.ReleaseRemoval, 'kind' | 'name'>>;
}

export interface Wait {
  kind: api.WaitKind;
  message: string;
  /** Set if only time has to pass. */
  until?: number;
}

/** A release that has begun to wait for a person. */
export type WaitForPerson = {
  app: App;
  stage: string;
  pending: PendingPromotion;
} & (
  | { kind: 'approval'; groups: string[]; count: number }
  | { kind: 'removal'; removals: api.ReleaseRemoval[] }
);
