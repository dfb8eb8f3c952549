import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import type { App } from '../../model/apps';
import { hostOf, placeOf } from '../../registries/Listings';
import { PUSH_TOPICS, pushedPathsOf } from '../../registries/pushHints';
import { logError } from '../../runtime/logError';
import { Throttle } from '../../runtime/Throttle';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import type { CatalogApps } from '../catalog/CatalogApps';
import type { SourcePoller } from '../sources/SourcePoller';
import { lookAtApp, type LookServices } from './lookAtApp';

/** So that a flood of webhooks cannot turn into a flood of calls to a registry. */
const WEBHOOK_PAUSE_MS = 5000;
/** With both queues busy, a registry still has calls to spare for the releases that people wait for. */
const LOOKS_PER_HOST = 3;

interface Look {
  app: string;
  lane: string;
  /** A listing from before this will not do. */
  since: number;
}

/** Looks for new tags of what apps follow: at each poll, when an app's files change, and when a webhook names a repository. */
export class RegistryWatcher {
  /** Apart, so that no webhook waits behind a poll of all apps. */
  readonly #routine = this.#createQueue();
  readonly #prompt = this.#createQueue();
  readonly #settling = new Map<string, NodeJS.Timeout>();
  /** By the path of a repository. Built at the first push after the apps may have changed. */
  #index?: Promise<Map<string, App[]>>;
  readonly #throttle = new Throttle(
    path => this.#withIndex(index => this.#pushed(index.get(path) ?? [])),
    WEBHOOK_PAUSE_MS,
  );

  constructor(
    private readonly services: LookServices & {
      apps: Pick<CatalogApps, 'watched'>;
      poller: Pick<SourcePoller, 'poll'>;
      logger: LoggerService;
    },
  ) {}

  subscribe(events: EventsService): Promise<void> {
    return events.subscribe({
      id: 'registry-events',
      topics: PUSH_TOPICS,
      onEvent: async ({ eventPayload }) => this.hear(eventPayload),
    });
  }

  hear(payload: unknown): void {
    const paths = pushedPathsOf(payload);
    if (paths.length === 0) return;
    this.#withIndex(index => {
      for (const path of paths) if (index.has(path)) this.#throttle.ask(path);
    });
  }

  async poll(): Promise<void> {
    const since = performance.now();
    const following = (await this.services.apps.watched())
      .flatMap(app => {
        const [first] = app.source.subscriptions ?? [];
        return first ? { app, place: placeOf(first) } : [];
      })
      // Those that share a listing come one after the other, while it is kept.
      .sort((a, b) => (a.place < b.place ? -1 : 1));
    for (const { app } of following) this.#routine.add(lookOf(app, since));
  }

  /** Its files have changed, or are still to be released. */
  sourceChanged(name: string): void {
    this.appsChanged();
    this.services.store.apps.find(name).then(
      app =>
        app?.source.subscriptions &&
        this.#prompt.add(lookOf(app, performance.now())),
      error => this.#report(name, error),
    );
  }

  appsChanged(): void {
    this.#index = undefined;
  }

  stop(): void {
    this.#throttle.stop();
    for (const timer of this.#settling.values()) clearTimeout(timer);
    void this.#routine.stop();
    void this.#prompt.stop();
  }

  #createQueue(): WorkQueue<Look> {
    return new WorkQueue({
      keyOf: ({ app }) => app,
      laneOf: ({ lane }) => lane,
      workersPerLane: LOOKS_PER_HOST,
      run: look => this.#look(look),
      onError: ({ app }, error) => this.#report(app, error),
    });
  }

  async #look(look: Look): Promise<WorkResult> {
    const { store, poller } = this.services;
    const { againInMs, isSourceStale } = await lookAtApp(
      this.services,
      look.app,
      look.since,
    );
    const app = isSourceStale && (await store.apps.find(look.app));
    if (app) poller.poll([app]);
    if (againInMs === undefined) return {};
    clearTimeout(this.#settling.get(look.app));
    const timer = setTimeout(() => {
      this.#settling.delete(look.app);
      const since = againInMs === 0 ? look.since : performance.now();
      this.#prompt.add({ ...look, since });
    }, againInMs);
    this.#settling.set(look.app, timer.unref());
    return {};
  }

  #pushed(apps: App[]): void {
    const since = performance.now();
    for (const app of apps)
      if (app.source.subscriptions) this.#prompt.add(lookOf(app, since));
    this.services.poller.poll(apps.filter(({ source }) => source.unpushed));
  }

  #withIndex(use: (index: Map<string, App[]>) => void): void {
    this.#index ??= this.services.apps.watched().then(indexOf);
    this.#index.then(use).catch(error => {
      this.#index = undefined;
      this.#report('a pushed image', error);
    });
  }

  #report(what: string, error: unknown): void {
    logError(
      this.services.logger,
      `The tags for ${what} were not checked`,
      error,
    );
  }
}

/** Apps share workers only if they need the same hosts. */
function lookOf({ name, source }: App, since: number): Look {
  const hosts = new Set(source.subscriptions?.map(hostOf));
  return { app: name, lane: [...hosts].sort().join(), since };
}

function indexOf(apps: App[]): Map<string, App[]> {
  const index = new Map<string, App[]>();
  for (const app of apps) {
    const { subscriptions = [], unpushed = [] } = app.source;
    for (const place of new Set([...subscriptions.map(placeOf), ...unpushed])) {
      const path = place.slice(place.indexOf('/') + 1);
      const others = index.get(path) ?? [];
      others.push(app);
      index.set(path, others);
    }
  }
  return index;
}
