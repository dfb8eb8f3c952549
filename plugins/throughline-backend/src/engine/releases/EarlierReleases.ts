import type { Store } from '../../database/Store';
import type { Release } from '../../model/releases/types';

// How far back a restored file, or a good image, is looked for. Retention keeps as many by default.
const DEPTH = 100;

/** The app's earlier releases, newest first. Each is read once, and only if a search gets that far. */
export class EarlierReleases {
  readonly #read: Release[] = [];
  readonly #rest: AsyncGenerator<Release>;

  constructor(store: Store, app: string) {
    this.#rest = store.releases.mainline(app);
  }

  async find(
    fits: (release: Release) => boolean | Promise<boolean>,
  ): Promise<Release | undefined> {
    for (let index = 0; index < DEPTH; index++) {
      if (index === this.#read.length) {
        const next = await this.#rest.next();
        if (next.done) break;
        this.#read.push(next.value);
      }
      if (await fits(this.#read[index])) return this.#read[index];
    }
    return undefined;
  }
}
