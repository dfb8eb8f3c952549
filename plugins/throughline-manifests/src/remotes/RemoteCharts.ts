import { InputError } from '../InputError';
import type { ChartAddress, Remotes } from '../inputs';
import { LIMITS } from '../limits';
import {
  assertDigest,
  download,
  type Downloaded,
  type Transport,
} from './download';
import { HelmIndex } from './HelmIndex';
import { OciClient } from './OciClient';
import {
  admit,
  assertMayFollow,
  authorizationOf,
  findPlace,
  refusedBy,
  shown,
  type RemotePlace,
  type RemotePlaces,
} from './places';
import { chooseVersion, isExactVersion, noSuchVersion } from './versions';

const INDEX_BYTES = 128 * 2 ** 20;
const INDEXES_KEPT = 16;
/** The second is what Helm wrote before 3.7. */
const CHART_LAYERS = [
  'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
  'application/tar+gzip',
];

/** Where charts may come from, and how they are brought. */
export interface RemoteChartsOptions extends Transport {
  places: RemotePlaces;
  /** Of one archive or file. */
  maxBytes?: number;
  /** Keeps archives that have been verified. */
  cache?: {
    get(key: string): Buffer | undefined;
    set(key: string, archive: Buffer): unknown;
  };
}

interface KeptIndex {
  index: HelmIndex;
  /** Ask the host whether it has changed. */
  conditions: Record<string, string>;
}

/** Brings charts from Helm repositories and OCI registries, and single files. A host that is down is a {@link RemoteOutage}. */
export class RemoteCharts implements Remotes {
  readonly #oci: OciClient;
  readonly #maxBytes: number;
  readonly #indexes = new Map<string, KeptIndex>();
  readonly #reading = new Map<string, Promise<HelmIndex>>();

  constructor(private readonly options: RemoteChartsOptions) {
    this.#oci = new OciClient(options.places, options);
    this.#maxBytes = options.maxBytes ?? LIMITS.inputBytes;
  }

  async chart({
    chart,
    repo,
    version,
  }: ChartAddress): Promise<{ archive: Buffer }> {
    if (repo === undefined)
      return { archive: await this.#fromRegistry(chart, version) };
    const folder = repo.endsWith('/') ? repo : `${repo}/`;
    return {
      archive: await (repo.startsWith('oci://')
        ? this.#fromRegistry(folder + chart, version)
        : this.#fromRepository(repo, chart, version)),
    };
  }

  /** All that are published. A registry's tags are given as versions, with `+` for `_`. */
  async versions({ chart, repo }: ChartAddress): Promise<string[]> {
    if (repo === undefined)
      return (await this.#oci.tags(chart)).map(tag => {
        const version = tag.replaceAll('_', '+');
        return isExactVersion(version) ? version : tag;
      });
    const { entries } = await this.#entriesOf(repo, chart);
    return entries.map(({ version }) => version);
  }

  /** Of a tag of a chart in a registry. Undefined if there is no such tag. */
  digest(chart: string, tag: string): Promise<string | undefined> {
    return this.#oci.digest(chart, tag);
  }

  async file(address: string): Promise<Buffer> {
    const { url, place } = admit(this.options.places, address);
    return (await this.#get(url, { url, place }, this.#maxBytes)).body;
  }

  async #fromRegistry(chart: string, wanted?: string): Promise<Buffer> {
    const slash = chart.lastIndexOf('/') + 1;
    const [named, digest] = chart.slice(slash).split('@');
    const [name, tag] = named.split(':');
    const repository = chart.slice(0, slash) + name;
    const reference = digest ?? (await this.#tagOf(repository, wanted || tag));
    const { layers } = await this.#oci.manifest(repository, reference);
    const layer = layers.find(each => CHART_LAYERS.includes(each.mediaType));
    if (!layer)
      throw new InputError(
        `${repository} ${reference} is no Helm chart`,
        'Check the address, and push the chart with "helm push".',
      );
    return this.#cached(`${repository} ${layer.digest}`, () =>
      this.#oci.blob(repository, layer, this.#maxBytes),
    );
  }

  /** A tag cannot hold `+`, so Helm writes it as `_`. */
  async #tagOf(repository: string, wanted?: string): Promise<string> {
    if (wanted && /^sha(?:256|512):/.test(wanted)) return wanted;
    if (wanted && isExactVersion(wanted)) return wanted.replaceAll('+', '_');
    const tags = await this.#oci.tags(repository);
    if (wanted && tags.includes(wanted)) return wanted;
    // As in Helm, a tag with fewer parts, such as a build's number, is in no range.
    const versions = tags
      .map(tag => tag.replaceAll('_', '+'))
      .filter(isExactVersion);
    const version = chooseVersion(versions, wanted);
    if (!version) throw noSuchVersion(repository, wanted, versions);
    return version.replaceAll('+', '_');
  }

  async #entriesOf(repo: string, chart: string) {
    const from = admit(this.options.places, repo);
    const inRepo = (path: string) => {
      const url = new URL(path, shown(from.url).replace(/\/?$/, '/'));
      if (!URL.canParse(path)) url.search ||= from.url.search;
      return url;
    };
    const index = await this.#indexAt(inRepo('index.yaml'), from);
    const entries = await index.entriesOf(chart);
    if (entries.length === 0)
      throw new InputError(
        `${shown(from.url)} has no chart "${chart}"`,
        'Check its name and the repository.',
      );
    return { entries, from, inRepo };
  }

  async #fromRepository(
    repo: string,
    chart: string,
    wanted?: string,
  ): Promise<Buffer> {
    const { places } = this.options;
    const { entries, from, inRepo } = await this.#entriesOf(repo, chart);
    const versions = entries.map(({ version }) => version);
    const version = chooseVersion(versions, wanted);
    const entry = entries.find(each => each.version === version);
    if (!entry)
      throw noSuchVersion(`${chart} in ${shown(from.url)}`, wanted, versions);
    const [address] = entry.urls;
    if (address.startsWith('oci://'))
      return this.#fromRegistry(address, entry.version);
    if (!URL.canParse(address, from.url.href))
      throw new InputError(
        `${shown(from.url)} gives no valid URL for ${chart} ${version}`,
        'Ask its publisher to index it again, or name another version.',
      );
    const url = inRepo(address);
    assertMayFollow(places, from.place, url);
    const load = async () =>
      // Some hosts send an archive's own gzip as the encoding, and it would arrive unpacked.
      (
        await this.#get(url, from, this.#maxBytes, {
          'accept-encoding': 'identity',
        })
      ).body;
    if (!entry.digest) return load();
    const digest = entry.digest.replace(/^(?:sha256:)?/, 'sha256:');
    return this.#cached(`${url.href} ${digest}`, async () => {
      const archive = await load();
      assertDigest(shown(url), archive, digest);
      return archive;
    });
  }

  #indexAt(url: URL, from: { url: URL; place: RemotePlace }) {
    const reading =
      this.#reading.get(url.href) ??
      this.#readIndex(url, from).finally(() => this.#reading.delete(url.href));
    this.#reading.set(url.href, reading);
    return reading;
  }

  async #readIndex(
    url: URL,
    from: { url: URL; place: RemotePlace },
  ): Promise<HelmIndex> {
    const kept = this.#indexes.get(url.href);
    const { status, headers, body } = await this.#get(
      url,
      from,
      INDEX_BYTES,
      kept?.conditions,
    );
    if (kept && status === 304) return kept.index;
    const index = await HelmIndex.read(body);
    if (!index)
      throw new InputError(
        `${shown(url)} is no Helm repository's index`,
        'Give the URL that "helm repo add" takes.',
      );
    // A time alone would hide a second change within the same second.
    const etag = headers.get('etag');
    this.#indexes.delete(url.href);
    if (etag)
      this.#indexes.set(url.href, {
        index,
        conditions: { 'if-none-match': etag },
      });
    for (const key of [...this.#indexes.keys()].slice(0, -INDEXES_KEPT))
      this.#indexes.delete(key);
    return index;
  }

  async #get(
    url: URL,
    from: { url: URL; place: RemotePlace },
    maxBytes: number,
    headers?: Record<string, string>,
  ): Promise<Downloaded> {
    const { places } = this.options;
    const answer = await download(this.options, {
      url,
      headers,
      maxBytes,
      authorizationFor(to) {
        const place =
          to.origin === from.url.origin ? from.place : findPlace(places, to);
        return place && authorizationOf(place);
      },
      assertMayFollow: to => assertMayFollow(places, from.place, to),
    });
    const { status } = answer;
    if (status === 200 || status === 304) return answer;
    if (status === 401 || status === 403)
      throw refusedBy(shown(url), status, from.place);
    throw new InputError(
      `${shown(url)} ${status === 404 ? 'was not found' : `answered ${status}`}`,
      'Check the address, and that it has been published.',
    );
  }

  /** The key holds the address too: knowing a digest must not give away what another host holds. */
  async #cached(key: string, load: () => Promise<Buffer>): Promise<Buffer> {
    const { cache } = this.options;
    const archive = cache?.get(key) ?? (await load());
    cache?.set(key, archive);
    return archive;
  }
}
