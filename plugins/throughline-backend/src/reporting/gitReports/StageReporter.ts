import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import { inPortal, type BodyLinks } from '../../gitHosts/markdown';
import { appPath, rolloutPath } from '../../model/appPath';
import type { HostReport, Tracked } from '../../model/hostReports';
import type { PendingPromotion } from '../../model/promotion';
import type { StageKey } from '../../model/stages';
import type { RolloutChange } from '../../model/tracing/spans';
import type { Clock } from '../../runtime/Clock';
import { lastStages } from './lastStages';
import {
  environmentAfterRemoval,
  environmentsAfterRollout,
} from './nextEnvironments';
import {
  statusAfterRemoval,
  statusesAfterRollout,
  statusesOfLine,
} from './nextStatuses';
import { OpenRepos, type OpenRepoRules } from './OpenRepos';
import { postReports } from './postReports';

export interface ReporterServices extends OpenRepoRules {
  pipelines: Pipelines;
  links: Pick<BodyLinks, 'portalUrl'>;
  clock: Clock;
}

/** Stores what Git hosts should show of a stage, in the transaction that changes the stage. It calls no host. */
export class StageReporter {
  constructor(private readonly services: ReporterServices) {}

  async rolloutChanged(
    { before, after }: RolloutChange,
    store: Store,
  ): Promise<void> {
    const hasEnded =
      after.finishedAt !== undefined && before?.finishedAt === undefined;
    if (before && !hasEnded) return;
    const { gitHosts, pipelines, links, clock } = this.services;
    const settings = this.services.settings.gitReports;
    const app = await store.apps.find(after.app);
    if (!app) return;
    const repos = new OpenRepos(app, this.services);
    const commitsOf = async (id: number | undefined) =>
      id === undefined
        ? []
        : (await store.releases.getMany(app.name, [id])).flatMap(release =>
            repos.commitsOf(release),
          );
    const url = inPortal(links.portalUrl, rolloutPath(after));
    const rollout = { ...after, url };
    const { decision, release, target } = after;
    const known = await store.hostReports.of(
      after,
      decision?.kind === 'rollback' ? release : undefined,
    );
    const commits = await commitsOf(release);
    const reports: Tracked[] = [];
    if (settings.statuses)
      reports.push(
        ...statusesAfterRollout(
          only('status', known),
          rollout,
          commits,
          await commitsOf(decision?.rolledBack),
        ),
      );
    if (settings.deployments)
      reports.push(
        ...environmentsAfterRollout(
          only('deployment', known),
          rollout,
          commits.filter(({ repo }) => gitHosts.repo(repo).hasDeployments),
          lastStages(
            pipelines.stagesOf(target.pipeline, app.name) ?? [],
            settings.lastStages,
          ).includes(after.stage),
        ),
      );
    await postReports(store, reports, clock.now());
  }

  /** The app must be locked, unless it has been deleted. */
  async lineChanged(key: StageKey, store: Store): Promise<void> {
    const { links, clock } = this.services;
    const app = await store.apps.find(key.app);
    const repos = app && new OpenRepos(app, this.services);
    const entries = (await store.line.of(key)).filter(hasWaitedForPerson);
    const releases = await store.releases.getMany(
      key.app,
      entries.map(({ release }) => release),
    );
    const line = entries.map(pending => ({
      pending,
      commits: releases
        .filter(({ id }) => id === pending.release)
        .flatMap(release => repos?.commitsOf(release) ?? []),
    }));
    const known = only('status', await store.hostReports.of(key));
    const url = app && inPortal(links.portalUrl, appPath(app));
    await postReports(
      store,
      statusesOfLine(known, key, line, url),
      clock.now(),
    );
    await store.hostReports.noteLine(key);
  }

  /** The app must be locked, unless it has been deleted. */
  async stageRemoved(key: StageKey, store: Store): Promise<void> {
    // It may have been deployed to again.
    if ((await store.hostReports.ofRemovedStages(key)).length === 0) return;
    const known = (await store.hostReports.of(key)).filter(
      ({ phase }) => phase !== 'waiting',
    );
    await postReports(
      store,
      [
        ...only('status', known).map(statusAfterRemoval),
        ...only('deployment', known).map(environmentAfterRemoval),
      ],
      this.services.clock.now(),
    );
  }
}

function hasWaitedForPerson({ waits }: PendingPromotion): boolean {
  return waits.some(({ kind }) => kind === 'approval' || kind === 'removal');
}

function only<K extends HostReport['kind']>(kind: K, all: Tracked[]) {
  return all.filter(
    (each): each is Tracked<HostReport & { kind: K }> =>
      each.report.kind === kind,
  );
}
