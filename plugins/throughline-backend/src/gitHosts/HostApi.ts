import type { HistoryApi } from './history/types';
import type { NewPullRequest, PullRequest, RefState } from './HostedRepo';
import type { LookUp } from './lookUpRef';
import type { ReportApi, WriteRate } from './reports/types';

/** What a call may need a right for. */
export type HostRight =
  | 'read'
  | 'branches'
  | 'pullRequests'
  | 'readPullRequests'
  | 'statuses'
  | 'deployments';

/** What differs between Git hosts, for one repo. */
export interface Host {
  product: 'GitHub' | 'GitLab' | 'Gitea';
  /** From the integration's own address, so that no repo's URL can choose where credentials go. */
  url: string;
  commitPath: string;
  /** Repos that share it share a rate limit. It is certain once `credentials` has answered. */
  quota(): string;
  /** Of one repo. */
  archivesPerMinute?: number;
  /** For reports. It leaves room for the pull requests that rollouts open. */
  writeRate: WriteRate;
  hasDeployments: boolean;
  /** As the host names them. */
  rights: Record<HostRight, string>;
  credentials(): Promise<{ username: string; password?: string } | undefined>;
  connect(signal: AbortSignal, secret: string | undefined): HostApi;
}

export type Branches = Pick<NewPullRequest, 'head' | 'base'>;

/** The host's routes as they are. A call that is not answered with success throws something like `HttpError`. */
export interface HostApi {
  history: HistoryApi;
  reports: ReportApi;
  listPullRequests(branches: Branches): Promise<PullRequest[]>;
  getPullRequest(number: number): Promise<PullRequest>;
  obstaclesTo(number: number): Promise<string[]>;
  createPullRequest(request: NewPullRequest): Promise<PullRequest>;
  comment(number: number, text: string): Promise<void>;
  closePullRequest(number: number): Promise<void>;
  headOf(branch: string): Promise<string>;
  fullCommit(commit: string): Promise<string>;
  lookUp(ref: string, last: RefState | undefined): Promise<LookUp>;
  archive(commit: string, folder: string | undefined): Promise<Response>;
  contains(descendant: string, ancestor: string): Promise<boolean>;
  createBranch(name: string, commit: string): Promise<void>;
  deleteBranch(name: string): Promise<void>;
  /** Throws unless the credentials can see the repo. */
  checkAccess(): Promise<void>;
}
