import type { Pipelines } from '../../config/Pipelines';
import { stageFactsOf } from '../../engine/promotion/targetOf';
import type { OwnCommits } from '../../engine/releases/ownCommits';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import { messageOf } from '../../runtime/messageOf';
import { sourceIn } from './explainOverlap';
import type { GitServices } from './GitContext';
import { writes } from './names';
import { GIT_DRIVER, gitOf } from './stored';
import type { GitDestination } from './types';

const FULL_COMMIT = /^[\da-f]{40}$/;

type Services = Pick<GitServices, 'gitHosts' | 'checkouts' | 'logger'> & {
  pipelines: Pipelines;
  /** An app that has not changed stays the same object. */
  apps: { all(): Promise<App[]> };
};

const writesToGit = ({ driver }: Stage) => driver.name === GIT_DRIVER;

/** Knows the driver's commits in an app's source repo by what they change: a merge or a squash keeps neither id nor trailers. */
export class DriverCommits implements OwnCommits {
  readonly #destinations = new WeakMap<App, GitDestination[]>();

  constructor(private readonly services: Services) {}

  async areAllBetween(app: App, from?: string, to?: string): Promise<boolean> {
    if (!from || !to || from === to) return false;
    if (!FULL_COMMIT.test(from) || !FULL_COMMIT.test(to)) return false;
    const destinations = await this.#destinationsInSourceOf(app);
    if (destinations.length === 0) return false;

    const { gitHosts, checkouts, logger } = this.services;
    try {
      const repo = gitHosts.repo(destinations[0].repo);
      const paths = await checkouts.use(repo, async checkout => {
        for (const commit of [from, to]) await checkout.fetchCommit(commit);
        return checkout.objects.differences(from, to);
      });
      return (
        paths.length > 0 &&
        paths.every(path =>
          destinations.some(destination => writes(destination, path)),
        )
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
  async #destinationsInSourceOf({ entity }: App): Promise<GitDestination[]> {
    const { apps, pipelines } = this.services;
    if (!pipelines.allStages().some(writesToGit)) return [];
    const destinations = (await apps.all()).flatMap(app =>
      this.#destinationsOf(app),
    );
    return [...Map.groupBy(destinations, ({ repo }) => repo)].flatMap(
      ([repo, group]) => (sourceIn({ repo }, entity) ? group : []),
    );
  }

  #destinationsOf(app: App): GitDestination[] {
    const known = this.#destinations.get(app);
    if (known) return known;
    const found = this.services.pipelines
      .allStagesOf(app.name)
      .filter(writesToGit)
      .flatMap(stage => {
        try {
          const facts = stageFactsOf(app, stage);
          const destinations = stage.driver.destinations(facts);
          return gitOf({ destinations }) ?? [];
        } catch {
          // A stage that has no place for an app writes nothing for it.
          return [];
        }
      });
    this.#destinations.set(app, found);
    return found;
  }
}
