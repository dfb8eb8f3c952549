/** How each host spells a ref in a folder's URL: what comes before it, and what a commit goes after. */
const LAYOUTS: Record<string, { pattern: RegExp; commitPrefix: string }> = {
  github: {
    pattern:
      /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)(?:\/(?:tree|blob)\/[^/]+(\/.*)?)?$/,
    commitPrefix: '/tree/',
  },
  gitlab: {
    pattern: /^(.+?)(?:(?:\/-)?\/(?:tree|blob)\/[^/]+(\/.*)?)?$/s,
    commitPrefix: '/-/tree/',
  },
  gitea: {
    pattern: /^(.+?)\/src\/(?:branch|tag|commit)\/[^/]+(\/.*)?$/s,
    commitPrefix: '/src/commit/',
  },
  bitbucketCloud: {
    pattern: /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)(?:\/src\/[^/]+(\/.*)?)?$/,
    commitPrefix: '/src/',
  },
};

/** The same folder at a commit. Undefined where Backstage's reader takes only branches and tags. */
export function urlAtCommit(
  integration: string | undefined,
  url: string,
  commit: string,
): string | undefined {
  const parts = split(integration, url);
  return parts && `${parts.repo}${parts.commitPrefix}${commit}${parts.path}`;
}

export function isRepoRoot(
  integration: string | undefined,
  url: string,
): boolean {
  const path =
    split(integration, url)?.path ?? new URL(url).searchParams.get('path');
  return path === '' || path === '/';
}

/** The repo of a folder's URL, and what follows it, such as `main/.throughline`. A repo's own URL has none of that. */
export function locateInRepo(
  integration: string | undefined,
  url: string,
): { repo: string; refAndPath?: string } | undefined {
  const repo = split(integration, url)?.repo;
  if (!repo) return undefined;
  const [, rest] =
    /^(?:\/-)?\/(?:tree|blob|src\/(?:branch|tag|commit)|src)\/([^?]+)/.exec(
      url.slice(repo.length),
    ) ?? [];
  return { repo, refAndPath: rest && decodeURIComponent(rest) };
}

function split(
  integration: string | undefined,
  url: string,
): { repo: string; commitPrefix: string; path: string } | undefined {
  const layout = integration === undefined ? undefined : LAYOUTS[integration];
  const match = layout?.pattern.exec(url.split('?')[0]);
  return layout && match
    ? {
        repo: match[1],
        commitPrefix: layout.commitPrefix,
        path: match[2] ?? '',
      }
    : undefined;
}
