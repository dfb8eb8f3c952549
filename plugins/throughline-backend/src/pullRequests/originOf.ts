import { StepFailure } from '@throughline/backstage-plugin-node';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { AppEntity } from '../model/apps';
import type { Snapshot } from '../model/releases/types';
import { versionOf } from '../model/releases/versionOf';
import type { ReleasePullRequestTarget } from '../model/rollouts/types';
import { isAllowed } from '../sources/allowedSources';
import { locateInRepo } from '../sources/repoUrls';
import { resolveSource } from '../sources/resolveSource';
import { SourceError } from '../sources/SourceError';

export interface OriginRules {
  gitHosts: GitHosts;
  settings: { allowedSources: string[] };
}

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
      ?.origin ?? source;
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

function sourceRepoOf(
  entity: AppEntity,
  { gitHosts, settings }: OriginRules,
): string | undefined {
  const { integrations } = gitHosts;
  try {
    const { type, folder } = resolveSource(entity, integrations);
    // The entity may have been pointed elsewhere since the release was cut.
    if (type !== 'url' || !isAllowed(folder, settings.allowedSources))
      return undefined;
    const found = locateInRepo(integrations.byUrl(folder)?.type, folder);
    return found && gitHosts.repo(found.repo).url;
  } catch (error) {
    if (error instanceof SourceError || error instanceof StepFailure)
      return undefined;
    throw error;
  }
}
