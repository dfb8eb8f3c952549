import type { Problem } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import type { EngineServices } from '../../engine/loop/HeldStage';
import { templateValuesOf } from '../../engine/promotion/targetOf';
import type { App } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import { messageOf } from '../../runtime/messageOf';
import { sourceIn } from './explainOverlap';
import { gitTargetOf } from './gitTargetOf';
import { writes } from './names';
import type { GitTarget } from './types';

const FULL_COMMIT = /^[\da-f]{40}$/;

type Services = Pick<
  EngineServices,
  'store' | 'gitHosts' | 'checkouts' | 'logger'
> & { pipelines: Pipelines };

export function echoWarning({ id }: Release): Problem {
  return {
    severity: 'warning',
    message: `No release was cut: the commit differs from that of release ${id} only in files that Throughline writes.`,
    fix: 'To release all the same, leave out the commit.',
  };
}

/** Knows the driver's commits in an app's source repo by what they change: a merge or a squash keeps neither id nor trailers. */
export class OwnCommits {
  constructor(private readonly services: Services) {}

  /** The app's newest release, if nothing but the driver's work lies between that and the commit. */
  async releaseBefore(app: App, commit?: string): Promise<Release | undefined> {
    const newest = await this.services.store.releases.newestDeployable(
      app.name,
    );
    return (await this.areAllBetween(app, newest?.snapshot.commit, commit))
      ? newest
      : undefined;
  }

  /** Whether the two commits differ, and only in files that some app's stage writes. */
  async areAllBetween(app: App, from?: string, to?: string): Promise<boolean> {
    if (!from || !to || from === to) return false;
    if (!FULL_COMMIT.test(from) || !FULL_COMMIT.test(to)) return false;
    const targets = await this.#targetsInSourceOf(app);
    if (targets.length === 0) return false;

    const { gitHosts, checkouts, logger } = this.services;
    try {
      const repo = gitHosts.repo(targets[0].repo);
      const paths = await checkouts.use(repo, async checkout => {
        for (const commit of [from, to]) await checkout.fetchCommit(commit);
        return checkout.objects.differences(from, to);
      });
      return (
        paths.length > 0 &&
        paths.every(path => targets.some(target => writes(target, path)))
      );
    } catch (error) {
      // The older commit may be gone for good. That costs one release, which is then the one compared with.
      logger.warn(
        `Commits ${from} and ${to} of ${app.name} could not be compared: ${messageOf(error)}`,
      );
      return false;
    }
  }

  /** Every app's, since two apps in one repo could otherwise release each other in turn. */
  async #targetsInSourceOf({ entity }: App): Promise<GitTarget[]> {
    const { store, pipelines } = this.services;
    if (!pipelines.allStages().some(({ git }) => git)) return [];
    const targets = (await store.apps.all()).flatMap(app =>
      pipelines.allStagesOf(app.name).flatMap(stage => {
        try {
          return stage.git
            ? [gitTargetOf(stage.git, templateValuesOf(app, stage))]
            : [];
        } catch {
          // A stage that has no place for an app writes nothing for it.
          return [];
        }
      }),
    );
    return [...Map.groupBy(targets, ({ repo }) => repo)].flatMap(
      ([repo, group]) => (sourceIn({ repo }, entity) ? group : []),
    );
  }
}
