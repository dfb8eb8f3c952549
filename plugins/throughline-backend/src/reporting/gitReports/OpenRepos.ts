import { StepFailure } from '@throughline/backstage-plugin-node';
import { matchesPattern } from '@throughline/backstage-plugin-spec';
import type { Settings } from '../../config/settings';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import type { App } from '../../model/apps';
import { originsOf } from '../../model/changes/wantedRanges';
import { shortCommit, type BuiltFrom } from '../../model/hostReports';
import type { Release } from '../../model/releases/types';
import { repoKey } from '../../model/repoKey';
import { digest } from '../../runtime/digest';
import { isAllowed } from '../../sources/allowedSources';
import { sourceRepoOf } from '../../sources/sourceRepoOf';

export interface OpenRepoRules {
  gitHosts: GitHosts;
  settings: Pick<Settings, 'allowedSources' | 'gitReports'>;
}

/** The repos to which the operator lets one app report. It makes no call. */
export class OpenRepos {
  readonly #source: string;

  constructor(
    private readonly app: Pick<App, 'name' | 'entity'>,
    private readonly rules: OpenRepoRules,
  ) {
    this.#source = sourceRepoOf(app.entity, rules) ?? '';
  }

  /** Undefined unless the app may report there. */
  find(url: string): HostedRepo | undefined {
    const { gitHosts, settings } = this.rules;
    let repo: HostedRepo;
    try {
      // Judged as the host will read it, with any ".." resolved.
      repo = gitHosts.repo(url);
    } catch (error) {
      if (error instanceof StepFailure) return undefined;
      throw error;
    }
    if (isSkipped(repo.url, settings)) return undefined;
    if (repoKey(repo.url) === repoKey(this.#source)) return repo;
    // That a repo may be read as some app's source gives no other app the right to write there.
    const isOpen = settings.gitReports.allowedOrigins.some(
      ({ apps, repos }) =>
        apps.some(pattern => matchesPattern(pattern, this.app.name)) &&
        isAllowed(repo.url, repos),
    );
    return isOpen && isAllowed(repo.url, settings.allowedSources)
      ? repo
      : undefined;
  }

  /** The release's commits in those repos, each once, and the source's first. */
  commitsOf(release: Release): BuiltFrom[] {
    const sourceRepo = release.sourceRepo || this.#source;
    const origins = originsOf({ ...release, sourceRepo });
    const elsewhere = new Set(origins.map(({ workload }) => workload));
    const found = new Map<
      string,
      { repo: string; commit: string; images: string[] }
    >();
    for (const { workload, repo: url, commit } of origins) {
      const repo = commit && this.find(url)?.url;
      if (!repo) continue;
      const key = `${repoKey(repo)} ${shortCommit(commit)}`;
      const entry = found.get(key) ?? { repo, commit, images: [] };
      for (const { name, image, supplied } of release.snapshot.workloads)
        if (workload ? name === workload : !elsewhere.has(name))
          entry.images.push(digest([name, image, supplied]));
      found.set(key, entry);
    }
    return [...found.values()].map(({ repo, commit, images }) => ({
      repo,
      commit,
      build: digest(images.sort()),
    }));
  }
}

/** Hosts ignore the case of a repo's name, so another spelling must not get round the list. */
export function isSkipped(
  url: string,
  { gitReports }: Pick<Settings, 'gitReports'>,
): boolean {
  return isAllowed(
    url.toLowerCase(),
    gitReports.skipRepos.map(pattern =>
      pattern.toLowerCase().replace(/\.git$/, ''),
    ),
  );
}
