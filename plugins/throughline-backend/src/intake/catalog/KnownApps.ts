import type { AppVersion } from '../../database/DueView';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Clock } from '../../runtime/Clock';

/** A name that is used again starts its revisions again, and the news of that can be lost. */
const LOADED_AFRESH_EVERY_MS = 60 * 60_000;
/** One query for all rows is cheaper than a query for each of this share of them. */
const MANY = { share: 0.05, atLeast: 20 };

/** The stored apps, of which only those that have changed are loaded. An unchanged app stays the same object. */
export class KnownApps {
  readonly #apps = new Map<string, App>();
  #clearedAt: number;

  constructor(
    private readonly store: Pick<Store, 'apps' | 'due'>,
    private readonly clock: Clock,
  ) {
    this.#clearedAt = clock.now();
  }

  async all(): Promise<App[]> {
    if (this.clock.now() - this.#clearedAt > LOADED_AFRESH_EVERY_MS) {
      this.#apps.clear();
      this.#clearedAt = this.clock.now();
    }
    return this.#at(await this.store.due.versions());
  }

  async named(names: string[]): Promise<App[]> {
    return this.#at(await this.store.due.versions(names));
  }

  forget(name: string): void {
    this.#apps.delete(name);
  }

  async #at(versions: AppVersion[]): Promise<App[]> {
    const { apps } = this.store;
    // Taken before any wait, in which an app may be forgotten.
    const kept = versions.map(version => this.#kept(version));
    const changed = versions.filter((_, at) => !kept[at]);
    const loaded = new Map<string, App | undefined>();
    if (changed.length > Math.max(MANY.atLeast, this.#apps.size * MANY.share))
      for (const app of await apps.all()) loaded.set(app.name, app);
    else
      for (const { name } of changed) loaded.set(name, await apps.find(name));
    for (const [name, app] of loaded)
      if (app && !this.#kept(app)) this.#apps.set(name, app);
    return versions.flatMap(
      ({ name }, at) => kept[at] ?? loaded.get(name) ?? [],
    );
  }

  #kept({ name, revision, pipeline }: AppVersion): App | undefined {
    const app = this.#apps.get(name);
    return app?.revision === revision &&
      app.pipeline === (pipeline ?? undefined)
      ? app
      : undefined;
  }
}
