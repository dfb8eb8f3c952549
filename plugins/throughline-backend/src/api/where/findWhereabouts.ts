import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type { Whereabouts } from '@throughline/backstage-plugin-common';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import type { App } from '../../model/apps';
import { describeSought, type Sought } from '../../model/changes/parseSought';
import { originsOf } from '../../model/changes/wantedRanges';
import { pipelineOf } from '../../model/pipelineOf';
import type { Release } from '../../model/releases/types';
import { repoKey } from '../../model/repoKey';
import { asSentence } from '../../runtime/asSentence';
import { withDeadline } from '../../runtime/withDeadline';
import { Ancestry } from './Ancestry';
import { findSubject } from './findSubject';
import { placeInStage } from './placeInStage';
import type { AppRepo, WhereServices } from './types';

const DEADLINE_MS = 20_000;

/** The first release that holds a commit or a pull request, and the stages that run it. It throws rather than guess. */
export async function findWhereabouts(
  services: WhereServices,
  app: App,
  sought: Sought,
  deadlineMs = DEADLINE_MS,
): Promise<Whereabouts> {
  try {
    return await withDeadline(
      'The Git host',
      deadlineMs,
      find(services, app, sought),
    );
  } catch (error) {
    const isLate = error instanceof Error && error.name === 'TimeoutError';
    if (error instanceof StepFailure)
      throw new ConflictError(asSentence(error.message));
    if (!(error instanceof StepDelay) && !isLate) throw error;
    throw new ServiceUnavailableError(
      `Only the Git host can tell where ${describeSought(sought)} is. ${asSentence(error.message)} Try again.`,
    );
  }
}

async function find(
  services: WhereServices,
  app: App,
  sought: Sought,
): Promise<Whereabouts> {
  const { store, pipelines, changes } = services;
  const releases = await changes.withSourceRepo(
    await store.releases.all(app.name),
  );
  const repos = await reposOf(services, app, releases);
  const subject = await findSubject(app.name, repos, sought);
  const ancestry = new Ancestry(subject);
  const byId = new Map(releases.map(release => [release.id, release]));
  const pipeline = pipelineOf(app, releases.at(-1)) ?? 'default';
  const stages: Whereabouts['stages'] = [];
  for (const { name } of pipelines.stagesOf(pipeline, app.name) ?? [])
    stages.push(
      await placeInStage(store, { app: app.name, stage: name }, byId, ancestry),
    );
  const first = await ancestry.first(releases);
  const { repo, sha, url, pullRequest, mergedAs } = subject;
  return {
    app: app.name,
    repo: repo.host.url,
    sha,
    url,
    subject: subject.subject,
    pullRequest,
    mergedAs,
    release: first?.id,
    orEarlier: (first && first.id > 1 && !byId.has(first.id - 1)) || undefined,
    stages,
  };
}

async function reposOf(
  { store, changes }: WhereServices,
  app: App,
  releases: Release[],
): Promise<AppRepo[]> {
  if (releases.length === 0)
    throw new ConflictError(`${app.name} has no release yet.`);
  const ranges = await store.commitRanges.all(app.name);
  const repos = new Map<string, AppRepo>();
  let refusal: StepFailure | undefined;
  for (const release of releases)
    for (const { repo: url, commit } of originsOf(release)) {
      const key = repoKey(url);
      if (!url || !commit || repos.has(key)) continue;
      try {
        repos.set(key, {
          key,
          host: changes.open(url, release.sourceRepo),
          ranges: ranges.filter(({ repo }) => repo === key),
        });
      } catch (error) {
        if (!(error instanceof StepFailure)) throw error;
        refusal = error;
      }
    }
  if (repos.size > 0) return [...repos.values()];
  throw (
    refusal ??
    new ConflictError(
      `No release of ${app.name} names a commit in a repo on GitHub, GitLab or Gitea, so its history cannot be searched.`,
    )
  );
}
