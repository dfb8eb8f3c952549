import { StepFailure } from '@throughline/backstage-plugin-node';
import type { AppEntity } from '../model/apps';
import type { Snapshot } from '../model/releases/types';
import { versionOf } from '../model/releases/versionOf';
import type { ReleasePullRequestTarget } from '../model/rollouts/types';
import { isAllowed } from '../sources/allowedSources';
import { sourceRepoOf, type OriginRules } from '../sources/sourceRepoOf';

export interface OriginInput {
  entity: AppEntity | undefined;
  snapshot: Snapshot;
  target: ReleasePullRequestTarget;
  /** A release whose origins were accepted. The app keeps them unless the stage lists `allowedOrigins`. */
  accepted?: Snapshot;
}

/** The repo and commit that a workload is built from. Throws `StepFailure` unless the operator lets the stage write there. */
export function originOf(
  workload: string,
  { entity, snapshot, target, accepted }: OriginInput,
  rules: OriginRules,
): { repo: string; commit?: string } {
  const source = entity && sourceRepoOf(entity, rules);
  const stated =
    snapshot.definition.workloads.find(({ name }) => name === workload)
      ?.origin ??
    versionOf(snapshot, workload).origin ??
    source;
  if (!stated)
    throw new StepFailure(
      `Workload ${workload} names no origin, and the app's source is in no repo on GitHub, GitLab or Gitea. Set "origin" in its spec`,
    );
  // Judged as the host will read it, with any ".." resolved.
  const repo = rules.gitHosts.repo(stated).url;
  const isSource = repo.toLowerCase() === source?.toLowerCase();
  const refuse = (setting: string) =>
    new StepFailure(
      `The origin ${repo} of workload ${workload} is not allowed. Correct it, or ask the operator to add it to ${setting}`,
    );
  if (!isSource && !isAllowed(repo, rules.settings.allowedSources))
    throw refuse('throughline.allowedSources');
  // That a repo may be read as some app's source gives no other app the right to write there.
  const isOpen = target.allowedOrigins
    ? isAllowed(repo, target.allowedOrigins)
    : isSource || hasOrigin(accepted, stated);
  if (!isOpen) throw refuse("the stage's releasePullRequest.allowedOrigins");
  const { commit } = versionOf(snapshot, workload);
  return { repo, commit: commit ?? (isSource ? snapshot.commit : undefined) };
}

function hasOrigin(snapshot: Snapshot | undefined, repo: string): boolean {
  return (snapshot?.definition.workloads ?? []).some(
    ({ origin }) => origin?.toLowerCase() === repo.toLowerCase(),
  );
}
