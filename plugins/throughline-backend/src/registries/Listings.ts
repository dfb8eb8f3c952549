import {
  RemoteCharts,
  type RemotePlace,
} from '@throughline/backstage-plugin-manifests';
import { proxiedFetch } from '@throughline/backstage-plugin-node';
import type { Subscription } from '@throughline/backstage-plugin-spec';
import { LRUCache } from 'lru-cache';
import type { App } from '../model/apps';
import { Scale } from '../model/following/Scale';
import { repositoryNameOf } from '../model/releases/pins';
import type { ImageRegistries } from './ImageRegistries';
import { Pacer } from './Pacer';

const TAGS_KEPT = 1_000_000;
const HOSTS_KEPT = 1000;

interface Listing {
  askedAt: number;
  all: Promise<string[]>;
  /** By rule. */
  latest: Map<string, string[]>;
}

/** Lists what subscriptions follow. All that follow one repository share a listing, and its failure. */
export class Listings {
  readonly #listings = new LRUCache<string, Listing>({ maxSize: TAGS_KEPT });
  readonly #chartHosts = new LRUCache<
    string,
    { pacer: Pacer; charts: RemoteCharts }
  >({ max: HOSTS_KEPT });

  /** Charts come from `chartPlaces`, as they do for a release. */
  constructor(
    private readonly images: ImageRegistries,
    private readonly chartPlaces: RemotePlace[],
    private readonly requestsPerSecond: number,
  ) {}

  /** The latest candidates, latest first, from a listing that was begun after `since`, on the clock of `performance`. */
  async latest(
    app: App,
    subscription: Subscription,
    since: number,
  ): Promise<string[]> {
    const { key, list } = this.#sourceOf(app, subscription);
    let listing = this.#listings.get(key);
    if (!listing || listing.askedAt < since) {
      listing = { askedAt: performance.now(), all: list(), latest: new Map() };
      this.#listings.set(key, listing, { size: 1 });
    }
    const all = await listing.all;
    if (this.#listings.peek(key) === listing) {
      // The size of a value that is set again is not read.
      this.#listings.delete(key);
      this.#listings.set(key, listing, { size: all.length + 1 });
    }
    const rule = JSON.stringify(subscription.rule);
    const latest =
      listing.latest.get(rule) ?? new Scale(subscription.rule).latestOf(all);
    listing.latest.set(rule, latest);
    return latest;
  }

  #sourceOf(
    app: App,
    subscription: Subscription,
  ): { key: string; list(): Promise<string[]> } {
    const { kind, address, repo, rule } = subscription;
    const { tag } = rule;
    const one = async (digest: Promise<string | undefined>) =>
      [await digest].filter(each => each !== undefined);
    if (kind === 'image') {
      const repository = this.images.open(app, address);
      return {
        key: `${repository.key} ${tag}`,
        list: () => (tag ? one(repository.digest(tag)) : repository.tags()),
      };
    }
    const { pacer, charts } = this.#chartHost(hostOf(subscription));
    return {
      key: `chart ${repo} ${address} ${tag}`,
      list: () =>
        pacer.run(() =>
          tag
            ? one(charts.digest(address, tag))
            : charts.versions({ chart: address, repo }),
        ),
    };
  }

  #chartHost(host: string) {
    const known = this.#chartHosts.get(host);
    if (known) return known;
    const pacer = new Pacer(this.requestsPerSecond, proxiedFetch);
    const places = this.chartPlaces;
    const made = {
      pacer,
      charts: new RemoteCharts({ places, fetch: pacer.fetch }),
    };
    this.#chartHosts.set(host, made);
    return made;
  }
}

/** Such as `ghcr.io/acme/shop`. */
export function placeOf({ kind, address, repo }: Subscription): string {
  if (kind === 'image') return repositoryNameOf(address);
  const url = repo ? `${repo.replace(/\/$/, '')}/${address}` : address;
  return url.replace(/^\w+:\/\//, '').toLowerCase();
}

export function hostOf(subscription: Subscription): string {
  return placeOf(subscription).split('/')[0];
}
