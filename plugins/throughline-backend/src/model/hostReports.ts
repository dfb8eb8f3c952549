import { digest } from '../runtime/digest';
import { repoKey } from './repoKey';
import type { StageKey } from './stages';

// These are stored as JSON. See database/format.ts before changing them.

/** `stopped`: it ended with no verdict, as by an abort. */
export type ShownState =
  'waiting' | 'running' | 'deployed' | 'failed' | 'stopped';

/** What a Git host shows of a release in a stage. Anyone who can see the repo reads it. */
export interface Shown {
  state: ShownState;
  description: string;
  url?: string;
}

/** A commit that a release is made from. */
export interface BuiltFrom {
  /** A URL. */
  repo: string;
  /** It may be abbreviated. */
  commit: string;
  /** A digest of the images that the release has from it. */
  build: string;
}

/** One stage's status on one commit. */
export interface StatusReport extends StageKey, BuiltFrom, Shown {
  kind: 'status';
  release: number;
  rollout?: string;
}

export interface Deployment extends Omit<Shown, 'state'> {
  rollout: string;
  commit: string;
  /** All that the release has from the repo. */
  parts: string[];
  /** `inactive`: it was deployed, and has been replaced or removed. */
  state: Exclude<ShownState, 'waiting'> | 'inactive';
}

/** One stage's environment in one repo. */
export interface EnvironmentReport extends StageKey {
  kind: 'deployment';
  repo: string;
  isProduction: boolean;
  /** The latest ones and the one that is deployed, oldest first. */
  deployments: Deployment[];
}

/** The latest rollout that brought a pull request to one of an app's last stages, or took it away. */
export interface Passage extends StageKey {
  sequence: number;
  release: number;
  url?: string;
  hasLeft?: true;
  /** All of the app's last stages. */
  lastStages: string[];
}

/** The one comment on a pull request, which all apps share. */
export interface CommentReport {
  kind: 'comment';
  repo: string;
  pullRequest: number;
  passages: Passage[];
}

export type HostReport = StatusReport | EnvironmentReport | CommentReport;

/** What may still change a report: the stage's line, the end of a rollout, a later rollout, or only a rollback. */
export type ReportPhase = 'waiting' | 'running' | 'live' | 'past' | 'comment';

export interface Tracked<R extends HostReport = HostReport> {
  report: R;
  phase: ReportPhase;
}

/** The shortest that a commit may be written. */
const SHORT = 7;

/** The same for an abbreviated commit as for the whole. */
export function shortCommit(commit: string): string {
  return commit.slice(0, SHORT).toLowerCase();
}

/** The same for all reports about one thing on a host. It is stored: keep it stable. */
export function reportId(report: HostReport): string {
  const place = [report.kind, repoKey(report.repo)];
  if (report.kind === 'comment') return digest([...place, report.pullRequest]);
  const commit = report.kind === 'status' ? shortCommit(report.commit) : '';
  return digest([...place, report.app, report.stage, commit]);
}
