import type { HostApi } from './hostApi';
import type { RepoPlace } from './locateRepo';

// Owner and Repository are the labels of Backstage's RepoUrlPicker.

/** Why the repo cannot be created, if it cannot. */
export async function explainNewRepo(
  { type, host, owner, path }: RepoPlace,
  api: HostApi,
): Promise<string | undefined> {
  const repo = await api.repo();
  if (repo?.empty || repo?.empty_repo)
    return `${host} already has a repo ${path}, which is empty. Delete it, or enter another name under Repository.`;
  if (repo)
    return `${host} already has a repo ${path}. Enter another name under Repository. To deploy the repo that is there, such as one that a cancelled run left, onboard it instead.`;
  const kind = {
    gitea: 'organization',
    github: 'user or organization',
    gitlab: 'user or group',
  }[type];
  return (await api.owner())
    ? undefined
    : `${host} has no ${kind} ${owner} that the portal can see. Correct the repo's Owner.`;
}

/** Why the repo's branch cannot be read and changed, if it cannot. */
export async function explainExistingRepo(
  { host, path, branch }: RepoPlace,
  api: HostApi,
): Promise<string | undefined> {
  const repo = await api.repo();
  if (!repo)
    return `${host} has no repo ${path} that the portal can see. Correct Owner and Repository. If they are right, give the portal access to the repo.`;
  if (repo.archived)
    return `${path} is archived, so it takes no changes. Unarchive it, or enter another Repository.`;
  if (repo.empty || repo.empty_repo)
    return `${path} is empty. Push a first commit to it, or enter another Repository.`;
  if (await api.branch()) return undefined;
  return repo.default_branch && repo.default_branch !== branch
    ? `${path} has no branch ${branch}. Correct Branch: the repo's default is ${repo.default_branch}.`
    : `${path} has no branch ${branch}. Push it, or correct Branch.`;
}
