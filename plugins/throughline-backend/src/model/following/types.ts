import type { Problem } from '@throughline/backstage-plugin-common';

// These are stored as JSON. See database/format.ts before changing them.

/** What has been seen of one followed image or chart. A candidate is a tag, a chart's version or, where one tag is followed, a digest. */
export interface Track {
  /** A digest of the subscription. Under another, all of this is forgotten. */
  rule: string;
  /** The latest candidates that have ever been listed, latest first. Absent until a listing has succeeded. */
  known?: string[];
  /** Those of them that may still be released. */
  waiting: string[];
  /** The latest in the last listing. */
  latest?: string;
  /** The app's newest release at that listing. */
  release?: number;
  /** A digest of the app's rejections and rollbacks when `reason` was written. Absent if it had none. */
  setbacks?: string;
  /** Why the latest is not released. */
  reason?: string;
  problem?: Problem;
  /** About the last candidate that was released, which had no caller to tell. */
  warning?: Problem;
}

export interface Following {
  /** By the name of a subscription. */
  tracks: Record<string, Track>;
  /** While new tags wait for others: since when, which they are, and when that last changed. */
  gathering?: { since: number; picks: string; changedAt: number };
  /** While an error keeps tags from being released: since when, and whether the owner has heard. */
  trouble?: { since: number; told?: true };
}

/** What one of the app's releases had of a followed image or chart. */
export interface Released {
  release: number;
  /** As a candidate. Absent if it is from another repository. */
  candidate?: string;
  byFollowing: boolean;
  setback?: 'rejected' | 'rolled-back';
}
