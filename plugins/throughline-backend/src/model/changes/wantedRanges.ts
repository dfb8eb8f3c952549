import { repoKey } from '../repoKey';
import type { Release } from '../releases/types';
import type { Origin, RangeKey } from './types';

/** The two ends of a list of changes. */
export interface Sides {
  from?: Release;
  to: Release;
  /** Where there is no `from`: the app's oldest release, from which on all commits count. */
  oldest?: Release;
}

export interface WantedRange extends RangeKey {
  url: string;
  workloads: string[];
}

/** The source, then each workload that has a repo or a commit of its own. */
export function originsOf({ snapshot, sourceRepo = '' }: Release): Origin[] {
  const stated = new Map(
    snapshot.definition.workloads.map(({ name, origin }) => [name, origin]),
  );
  return [
    { repo: sourceRepo, commit: snapshot.commit },
    ...snapshot.workloads.flatMap(({ name, origin, commit }) => {
      const repo = stated.get(name) ?? origin ?? sourceRepo;
      return commit || repoKey(repo) !== repoKey(sourceRepo)
        ? { workload: name, repo, commit }
        : [];
    }),
  ];
}

/** The ranges that make up a list, each once, and why any part of it cannot be known. */
export function wantedRanges({ from, to, oldest }: Sides): {
  ranges: WantedRange[];
  gaps: string[];
} {
  const ranges = new Map<string, WantedRange>();
  const gaps: string[] = [];
  const earlier = [from ?? oldest].flatMap(each => each ?? []);
  const before = earlier.flatMap(originsOf);
  for (const origin of originsOf(to)) {
    const { workload, repo: url, commit } = origin;
    const base = baseOf(origin, before);
    if (!url || !commit) {
      if (!from || differs(origin, from, to))
        gaps.push(explainUnknown(origin, to));
      continue;
    }
    const pairs = [[base ?? '', commit]];
    if (!from && base) pairs.push(['', base]);
    for (const [start, head] of pairs) {
      if (start === head) continue;
      const key = { repo: repoKey(url), base: start, head };
      const range = ranges.get(nameOf(key)) ?? { ...key, url, workloads: [] };
      if (workload) range.workloads.push(workload);
      ranges.set(nameOf(key), range);
    }
  }
  return { ranges: [...ranges.values()], gaps: [...new Set(gaps)] };
}

export function nameOf({ repo, base, head }: RangeKey): string {
  return `${repo} ${base}..${head}`;
}

/** A workload that named no commit of its own was built from the source's. */
function baseOf(
  { workload, repo }: Origin,
  before: Origin[],
): string | undefined {
  const sameRepo = before.filter(
    other => other.commit && repoKey(other.repo) === repoKey(repo),
  );
  return (
    sameRepo.find(other => other.workload === workload) ??
    sameRepo.find(other => other.workload === undefined)
  )?.commit;
}

function differs({ workload }: Origin, from: Release, to: Release): boolean {
  if (!workload) return from.id !== to.id;
  const imageIn = ({ snapshot }: Release) =>
    snapshot.workloads.find(({ name }) => name === workload)?.image;
  return imageIn(from) !== imageIn(to);
}

function explainUnknown(
  { workload, repo }: Origin,
  { id, cause }: Release,
): string {
  if (!repo)
    return "The commits of the app's source are not listed, because it is not in a repo on GitHub, GitLab or Gitea.";
  if (workload)
    return `Release ${id} does not say which commit of ${repo} the workload ${workload} is built from. Release it with --origin-commit ${workload}=SHA.`;
  return `Release ${id} names no commit${cause === 'discovery' || cause === 'application' ? ', because it was taken from the cluster' : ''}.`;
}
