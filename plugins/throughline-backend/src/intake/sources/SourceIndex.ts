import type { ScmIntegrationRegistry } from '@backstage/integration';
import type { RepoHint } from '../../gitHosts/repoHints';
import { repoKey } from '../../model/repoKey';
import type { App } from '../../model/apps';
import { locateInRepo } from '../../sources/repoUrls';
import { resolveSource } from '../../sources/resolveSource';

type Integrations = Pick<ScmIntegrationRegistry, 'resolveUrl' | 'byUrl'>;

/** The index is built again after each change of an app, when nearly all others are the objects that they were. */
const places = new WeakMap<App, ReturnType<typeof placeOf>>();

/** Apps by the repo that holds their source. */
export class SourceIndex {
  readonly #byRepo = new Map<
    string,
    Array<{ app: App; refAndPath?: string }>
  >();
  readonly #byName = new Map<string, App>();

  constructor(apps: App[], integrations: Integrations) {
    for (const app of apps) {
      if (!places.has(app)) places.set(app, placeOf(app, integrations));
      const place = places.get(app);
      const repo = place && repoKey(place.repo);
      if (!repo) continue;
      const entries = this.#byRepo.get(repo) ?? [];
      entries.push({ app, refAndPath: place.refAndPath });
      this.#byRepo.set(repo, entries);
      this.#byName.set(app.name, app);
    }
  }

  find(name: string): App | undefined {
    return this.#byName.get(name);
  }

  /** The apps whose source the push may have changed. */
  touchedBy({ repo, push }: RepoHint): App[] {
    if (!push) return [];
    return (this.#byRepo.get(repo) ?? [])
      .filter(({ refAndPath = 'HEAD' }) => {
        // A URL does not say where a branch with slashes ends, and its path begins.
        const isOn = (ref: string) => `${refAndPath}/`.startsWith(`${ref}/`);
        return isOn(push.ref) || (isOn('HEAD') && push.mayBeDefault);
      })
      .map(({ app }) => app);
  }
}

function placeOf(
  app: App,
  integrations: Integrations,
): ReturnType<typeof locateInRepo> {
  try {
    const { type, folder } = resolveSource(app.entity, integrations);
    return type === 'url'
      ? locateInRepo(integrations.byUrl(folder)?.type, folder)
      : undefined;
  } catch {
    // The poll tells the app's team what is wrong with its annotation.
    return undefined;
  }
}
