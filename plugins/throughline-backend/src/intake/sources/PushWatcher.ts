import type { LoggerService } from '@backstage/backend-plugin-api';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import { WEBHOOK_PAUSE_MS } from '../../gitHosts/RepoEvents';
import type { RepoHint } from '../../gitHosts/repoHints';
import { messageOf } from '../../runtime/messageOf';
import { Throttle } from '../../runtime/Throttle';
import type { CatalogApps } from '../catalog/CatalogApps';
import { SourceIndex } from './SourceIndex';
import type { SourcePoller } from './SourcePoller';

/** Has a source read as soon as its branch is pushed to, ahead of the next poll. */
export class PushWatcher {
  /** Built at the first push after the apps may have changed. */
  #index?: Promise<SourceIndex>;
  readonly #throttle = new Throttle(
    name =>
      this.#withIndex(index => {
        const app = index.find(name);
        if (app) this.services.poller.poll([app]);
      }),
    WEBHOOK_PAUSE_MS,
  );

  constructor(
    private readonly services: {
      apps: Pick<CatalogApps, 'watched'>;
      poller: Pick<SourcePoller, 'poll'>;
      integrations: ScmIntegrationRegistry;
      logger: LoggerService;
    },
  ) {}

  hear(hint: RepoHint): void {
    if (!hint.push) return;
    this.#withIndex(index => {
      for (const { name } of index.touchedBy(hint)) this.#throttle.ask(name);
    });
  }

  appsChanged(): void {
    this.#index = undefined;
  }

  stop(): void {
    this.#throttle.stop();
  }

  #withIndex(use: (index: SourceIndex) => void): void {
    const { apps, integrations, logger } = this.services;
    this.#index ??= apps
      .watched()
      .then(watched => new SourceIndex(watched, integrations));
    this.#index.then(use).catch(error => {
      this.#index = undefined;
      logger.warn(`A push is left to the next poll: ${messageOf(error)}`);
    });
  }
}
