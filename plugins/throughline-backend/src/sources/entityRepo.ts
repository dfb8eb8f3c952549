import { ServiceUnavailableError } from '@backstage/errors';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { AppEntity } from '../model/apps';
import { COMPARING } from './isOnBranch';
import { locateInRepo } from './repoUrls';

/** Whether an entity's file is in the repo at a URL. */
export function isInRepo(
  { location }: Pick<AppEntity, 'location'>,
  repo: string,
): boolean {
  return `${location}/`
    .toLowerCase()
    .startsWith(`url:${repo.replace(/\/$/, '')}/`.toLowerCase());
}

/** Whether the repo of an entity's file has a commit. A host that cannot be asked is taken to have it. */
export async function entityRepoHas(
  gitHosts: GitHosts,
  { location = '' }: Pick<AppEntity, 'location'>,
  commit: string,
): Promise<boolean> {
  const folder = location.replace(/^url:/, '');
  if (folder === location || !URL.canParse(folder)) return false;
  const host = gitHosts.integrations.byUrl(folder)?.type ?? '';
  const url = locateInRepo(host, folder)?.repo;
  if (!url || !COMPARING.includes(host)) return true;
  try {
    return (await gitHosts.repo(url).findCommit(commit)) !== undefined;
  } catch {
    // The cause names the repo, which the caller may have no right to know.
    throw new ServiceUnavailableError(
      `The Git host did not say whose commit ${commit} is. Try again.`,
    );
  }
}
