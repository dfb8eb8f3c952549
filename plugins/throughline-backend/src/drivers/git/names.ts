import type { RolloutSummary } from '../../model/rollouts/types';
import type { GitDestination } from './types';

export function explainInvalidPath(path: string): string | undefined {
  const parts = path.split('/');
  if (parts.includes('..')) return 'it must not hold ".."';
  if (/[\\\p{Cc}]/u.test(path))
    return 'it must use "/" between folders, and no control characters';
  if (parts.some(part => part === '' || part === '.'))
    return 'write it from the root of the repo, such as apps/shop, with no "." part and no "/" in front';
  if (parts.some(part => part.toLowerCase() === '.git'))
    return 'it must not lead into .git';
  return undefined;
}

export function explainInvalidBranch(branch: string): string | undefined {
  if (branch.startsWith('refs/')) return 'leave out "refs/heads/"';
  return /[\s\p{Cc}~^:?*[\\]|\.\.|@\{|^-|\.$|^(@|HEAD)$/u.test(branch) ||
    branch.split('/').some(part => /^$|^\.|\.lock$/.test(part))
    ? 'Git allows no branch of that name'
    : undefined;
}

export function explainInvalidRepo(repo: string): string | undefined {
  if (!/^https?:\/\//.test(repo) || !URL.canParse(repo))
    return "write the repo's https:// URL; SSH is not supported";
  const { username, password, pathname, search, hash } = new URL(repo);
  if (username || password)
    return 'it must hold no user or password; they come from "integrations"';
  return search || hash || pathname.split('/').filter(Boolean).length < 2
    ? 'write it as https://HOST/OWNER/REPO'
    : undefined;
}

export function explainInvalidObjectName(name: string): string | undefined {
  return /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/.test(name)
    ? undefined
    : 'a name in Kubernetes takes lower-case letters, digits, "-" and "."';
}

/** The rollout's own branch. A restart finds it by this name. */
export function branchOf({
  app,
  stage,
  release,
  id,
}: Pick<RolloutSummary, 'app' | 'stage' | 'release' | 'id'>): string {
  return `throughline/${app}/${stage}/${release}-${id.slice(0, 8)}`;
}

/** Whether a stage with this target may write the file. */
export function writes(
  { path, file, edit }: GitDestination,
  to: string,
): boolean {
  return (
    (path !== undefined && to.startsWith(`${path}/`)) ||
    [file, ...Object.values(edit ?? {})].includes(to) ||
    (edit?.chart !== undefined && to === lockFileOf(edit.chart))
  );
}

export function lockFileOf(chart: string): string {
  return `${chart.slice(0, chart.lastIndexOf('/') + 1)}Chart.lock`;
}
