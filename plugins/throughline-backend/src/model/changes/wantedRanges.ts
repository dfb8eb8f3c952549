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
  const earlier = from ?? oldest;
  const before = earlier ? originsOf(earlier) : [];
  for (const origin of withFormerOrigins(to, before)) {
    const { workload, repo: url, commit } = origin;
    const base = baseOf(origin, before);
    if (!url || !commit) {
      if (!from || differs(origin, from, to))
        gaps.push(explainUnknown(origin, to));
      continue;
    }
    if (from && !base && replaces(origin, from, to))
      gaps.push(
        `Release ${from.id} does not say which commit of ${url} ${workload ? `the workload ${workload} is built from` : 'it is made from'}, so the commits since then cannot be listed.`,
      );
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

/** With the workloads that had a repo or a commit of their own and now name none, so that to drop it hides nothing. */
function withFormerOrigins(to: Release, before: Origin[]): Origin[] {
  const origins = originsOf(to);
  const [source] = origins;
  const former = before.flatMap(({ workload, repo }): Origin | [] => {
    if (!workload || imageIn(to, workload) === undefined) return [];
    if (origins.some(origin => origin.workload === workload)) return [];
    return repoKey(repo) === repoKey(before[0].repo)
      ? { ...source, workload }
      : { workload, repo };
  });
  return [...origins, ...former];
}

/** A workload that named no commit of its own was built from the source's. */
function baseOf(
  { workload, repo }: Origin,
  before: Origin[],
): string | undefined {
  // Whichever repo it was in: one that is renamed or forked keeps its commits, and any other says that it lacks this one.
  const own = before.find(other => other.workload === workload);
  if (own) return own.commit;
  const source = before.at(0);
  return source && repoKey(source.repo) === repoKey(repo)
    ? source.commit
    : undefined;
}

function imageIn({ snapshot }: Release, workload: string): string | undefined {
  return snapshot.workloads.find(({ name }) => name === workload)?.image;
}

function differs({ workload }: Origin, from: Release, to: Release): boolean {
  return workload
    ? imageIn(from, workload) !== imageIn(to, workload)
    : from.id !== to.id;
}

/** Whether it takes the place of an earlier version, as a new workload does not. */
function replaces(origin: Origin, from: Release, to: Release): boolean {
  const { workload } = origin;
  const isNew = workload && imageIn(from, workload) === undefined;
  return !isNew && differs(origin, from, to);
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
