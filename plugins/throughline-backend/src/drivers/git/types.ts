import type { HostPacing } from '../../gitHosts/askHost';
import type { DeliveryStepBase, StageKey } from '../../model/rollouts/types';

// These are stored as JSON: add only optional fields.

/** It has `path`, `file` or both, for rendered objects; or else `edit`. Paths start at the repo's root. */
export interface GitTarget {
  repo: string;
  branch: string;
  /** A Kustomize folder. */
  path?: string;
  /** One file with all objects. */
  file?: string;
  edit?: EditedFiles;
  pullRequest: boolean;
  author: { name: string; email: string };
  skipCi: boolean;
  /** For the cluster to show the version, once it is on the branch. */
  timeoutMs: number;
}

/** Files that others keep, in which only versions are set. */
export interface EditedFiles {
  kustomization?: string;
  values?: string;
  chart?: string;
}

/** What one stage holds in one edited file. */
export interface FileClaim extends StageKey {
  /** The one that last claimed. */
  rollout: string;
  /** By `keyInFile`. */
  values: Record<string, string>;
}

export interface CommitStep extends DeliveryStepBase {
  kind: 'commit';
  /** A commit of the base branch that holds the release. */
  revision?: string;
  /** The commit that waits on the rollout's own branch, for a pull request. */
  proposed?: string;
  /** What the commit changes, a line each. */
  changes?: string[];
}

export interface MergeStep extends DeliveryStepBase {
  kind: 'merge';
  /** A commit of the base branch that holds the release. */
  revision?: string;
  /** The pull request's. */
  number?: number;
}

/** An ended rollout's branch, and with it any pull request, that is still to be taken away. */
export interface Withdrawal {
  repo: string;
  head: string;
  base: string;
  /** Why its pull request is closed. Absent if that was merged. */
  comment?: string;
  /** What was in the way last time. */
  trouble?: string;
  pacing?: HostPacing;
}
