import { InputError } from '@backstage/errors';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import { parseRepoUrl } from '@backstage/plugin-scaffolder-node';

export interface RepoPlace {
  type: 'gitea' | 'github' | 'gitlab';
  host: string;
  owner: string;
  /** OWNER/NAME. */
  path: string;
  branch: string;
  url: string;
  contentsUrl: string;
  catalogInfoUrl: string;
}

/** Reads the value of a RepoUrlPicker. It asks no host. */
export function locateRepo(
  input: { repoUrl: string; branch?: string },
  integrations: ScmIntegrationRegistry,
): RepoPlace {
  const { host, owner, repo } = parseRepoUrl(input.repoUrl, integrations);
  const { type, baseUrl, tree, blob } = layoutOf(host, integrations);
  const path = `${owner}/${repo}`;
  if (
    !owner ||
    !repo ||
    !path.split('/').every(part => /^(?!\.\.?$)[\w.-]+$/.test(part))
  )
    throw new InputError(
      `${input.repoUrl} names no repo. Write it as HOST?owner=OWNER&repo=REPO.`,
    );
  const branch = input.branch || 'main';
  if (!/^(?!\.)[\w.+-]+$/.test(branch))
    throw new InputError(
      `Backstage cannot read the branch ${JSON.stringify(branch)} from a URL. Use one named with letters, digits, ".", "_" and "-".`,
    );
  const url = `${baseUrl}/${path}`;
  return {
    type,
    host,
    owner,
    path,
    branch,
    url,
    contentsUrl: `${url}/${tree}/${branch}/`,
    catalogInfoUrl: `${url}/${blob}/${branch}/catalog-info.yaml`,
  };
}

function layoutOf(host: string, integrations: ScmIntegrationRegistry) {
  const gitea = integrations.gitea.byHost(host)?.config;
  if (gitea)
    return {
      type: 'gitea',
      baseUrl: gitea.baseUrl,
      tree: 'src/branch',
      blob: 'src/branch',
    } as const;
  const gitlab = integrations.gitlab.byHost(host)?.config;
  if (gitlab)
    return {
      type: 'gitlab',
      baseUrl: gitlab.baseUrl,
      tree: '-/tree',
      blob: '-/blob',
    } as const;
  if (integrations.github.byHost(host))
    return {
      type: 'github',
      baseUrl: `https://${host}`,
      tree: 'tree',
      blob: 'blob',
    } as const;
  throw new InputError(
    `${host} is of the type ${integrations.byHost(host)?.type}. Choose a Gitea, GitHub or GitLab host.`,
  );
}
