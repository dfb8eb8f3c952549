import { StepFailure } from '@throughline/backstage-plugin-node';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { AppEntity } from '../model/apps';
import { isAllowed } from './allowedSources';
import { locateInRepo } from './repoUrls';
import { resolveSource } from './resolveSource';
import { SourceError } from './SourceError';

export interface OriginRules {
  gitHosts: GitHosts;
  settings: { allowedSources: string[] };
}

/** The URL of the repo that holds an entity's source, if that is allowed, and is on GitHub, GitLab or Gitea. */
export function sourceRepoOf(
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
