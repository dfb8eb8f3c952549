import type { Deployment, Shown } from '../../model/hostReports';
import type { Headers } from '../http';

export interface CommitStatus extends Shown {
  /** Such as `throughline/shop/prod`. */
  context: string;
  /** Names the pipeline that holds it on GitLab. */
  group: string;
}

export interface Environment {
  name: string;
  isProduction: boolean;
  /** The highest id that one of its deployments is known to have. */
  lastId: number;
}

/** No host takes an idempotency key, so the caller records that it is about to create something. */
export interface Attempt {
  /** An earlier attempt may have got through. */
  isRepeat: boolean;
  /** Called right before the request that creates. */
  begin(): Promise<void>;
}

/** How fast reports may be written with one set of credentials. */
export interface WriteRate {
  perHour: number;
  /** How many may be written at once, after a quiet time. */
  burst: number;
}

/** Throws `StepDelay` if the quota has no write left. The function that it gives returns a write that was not made. */
export type TakeWrite = (
  quota: string,
  rate: WriteRate,
) => Promise<() => Promise<void>>;

/** Tells one repo of rollouts. Its calls throw as those of `HostedRepo` do. Commits may be abbreviated. */
export interface RepoReports {
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  /** Gives its id. */
  createDeployment(
    environment: Environment,
    deployment: Deployment,
    attempt: Attempt,
  ): Promise<number>;
  /** Does nothing if someone has deleted it. */
  updateDeployment(id: number, deployment: Deployment): Promise<void>;
  /** `marker` is a part of the body that no other comment has. It gives the comment's id. */
  createComment(
    pullRequest: number,
    comment: { body: string; marker: string },
    attempt: Attempt,
  ): Promise<number>;
  /** Does nothing if someone has deleted it. */
  editComment(pullRequest: number, id: number, body: string): Promise<void>;
}

export interface HostComment {
  id: number;
  body: string;
}

/** The host's routes as they are. Commits are full ids. */
export interface ReportApi {
  /** Those of the latest reply. */
  headers(): Headers;
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  /** Absent on a host that has none. */
  deployments?: {
    find(where: Environment, what: Deployment): Promise<number | undefined>;
    create(where: Environment, what: Deployment): Promise<number>;
    update(id: number, what: Deployment): Promise<void>;
  };
  /** Oldest first. */
  comments(pullRequest: number): Promise<HostComment[]>;
  createComment(pullRequest: number, body: string): Promise<number>;
  editComment(pullRequest: number, id: number, body: string): Promise<void>;
}
