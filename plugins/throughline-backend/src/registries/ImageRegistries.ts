import {
  InputError,
  isWithin,
  OciClient,
  RemoteOutage,
  type Transport,
} from '@throughline/backstage-plugin-manifests';
import { proxiedFetch } from '@throughline/backstage-plugin-node';
import {
  locateImage,
  matchesPattern,
  splitImage,
} from '@throughline/backstage-plugin-spec';
import { LRUCache } from 'lru-cache';
import type { RegistrySettings } from '../config/registrySettings';
import type { App } from '../model/apps';
import { repositoryNameOf } from '../model/releases/pins';
import { Pacer } from './Pacer';
import { readProvenance, type Provenance } from './readProvenance';

export const SETTING = 'throughline.registries.remotes';
const DEADLINE_MS = 15_000;
const PACERS_KEPT = 1000;
const PROVENANCES_KEPT = 5000;
const TAG = /^\w[-\w.]{0,127}$/;

type Remote = RegistrySettings['remotes'][number];
type Asker = Pick<App, 'name' | 'entity'>;

/** `off`: it may be asked, and its images are not pinned. `forbidden`: it is listed for other apps. */
export type Standing = 'listed' | 'off' | 'unlisted' | 'forbidden';

/** One repository of images, as one entry of the settings may read it. */
export interface ImageRepository {
  /** The same for all apps that get the same answers. */
  key: string;
  tags(): Promise<string[]>;
  /** Of a tag or a digest. Undefined if there is none. */
  digest(reference: string): Promise<string | undefined>;
  provenance(digest: string): Promise<Provenance>;
}

/** The registries that the operator lists. Calls throw an `InputError` for a refusal, and a `RemoteOutage` for what may pass. */
export class ImageRegistries {
  readonly #pacers = new LRUCache<string, Pacer>({ max: PACERS_KEPT });
  /** Each entry has its own, so that no token serves another's apps. */
  readonly #clients = new WeakMap<Pacer, Map<Remote, OciClient>>();
  readonly #provenances = new LRUCache<string, Provenance>({
    max: PROVENANCES_KEPT,
  });

  constructor(
    private readonly settings: Pick<
      RegistrySettings,
      'remotes' | 'requestsPerSecond'
    >,
    private readonly send: NonNullable<Transport['fetch']> = proxiedFetch,
  ) {}

  get isAnyListed(): boolean {
    return this.settings.remotes.length > 0;
  }

  standingOf(app: Asker, image: string): Standing {
    const entries = this.#entriesFor(image);
    const remote = entries.find(each => isFor(each, app));
    if (remote) return remote.pin ? 'listed' : 'off';
    return entries.length > 0 ? 'forbidden' : 'unlisted';
  }

  /** Throws unless the image's repository is listed for the app. */
  open(app: Asker, image: string): ImageRepository {
    const entries = this.#entriesFor(image);
    const remote = entries.find(each => isFor(each, app));
    const name = repositoryNameOf(image);
    if (!remote)
      throw entries.length > 0
        ? new InputError(
            `${name} is in a registry that the operator has listed only for other apps`,
            `Ask the operator to add ${app.name} to the "apps" of its entry in ${SETTING}.`,
          )
        : new InputError(
            `${name} is in no registry that the operator has listed`,
            `Correct its name, or ask the operator to add oci://${locateImage(image).registry} to ${SETTING}.`,
          );
    const address = `oci://${name}`;
    const key = `${this.settings.remotes.indexOf(remote)} ${address}`;
    const { pacer, client } = this.#connect(
      remote,
      locateImage(image).registry,
    );
    return {
      key,
      tags: async () =>
        (await pacer.run(() => client.tags(address))).filter(tag =>
          TAG.test(tag),
        ),
      digest: reference => pacer.run(() => client.digest(address, reference)),
      provenance: async digest => {
        const known = this.#provenances.get(`${key} ${digest}`);
        if (known) return known;
        if (pacer.isShortOfPulls)
          throw new RemoteOutage(
            "the registry's allowance of pulls is nearly used up",
          );
        const read = await pacer.run(() =>
          readProvenance(client, address, digest),
        );
        this.#provenances.set(`${key} ${digest}`, read);
        return read;
      },
    };
  }

  /** For each entry that names one host, a call that throws unless that answers, and accepts the credentials. */
  probes(): Array<{ url: string; probe(): Promise<void> }> {
    return this.settings.remotes.flatMap(remote => {
      const { url } = remote;
      const [host] = url.slice('oci://'.length).split('/');
      if (host.includes('*')) return [];
      const { pacer, client } = this.#connect(remote, host);
      const address = `${url.replace(/\/$/, '').replaceAll('*', 'a')}/a`;
      return { url, probe: () => pacer.run(() => client.ping(address)) };
    });
  }

  /** Only the narrowest `url` counts, so that a wide entry cannot get round a narrow one's `apps`. */
  #entriesFor(image: string): Remote[] {
    const { repository } = splitImage(image);
    const covering = this.settings.remotes.filter(({ url }) =>
      isWithin(`oci://${repositoryNameOf(repository)}`, [url]),
    );
    const [narrowest] = covering.toSorted(byWidth);
    return covering.filter(each => byWidth(each, narrowest) === 0);
  }

  #connect(remote: Remote, host: string): { pacer: Pacer; client: OciClient } {
    const account = `${host} ${remote.username ?? remote.token ?? ''}`;
    const pacer =
      this.#pacers.get(account) ??
      new Pacer(this.settings.requestsPerSecond, this.send);
    this.#pacers.set(account, pacer);
    const clients = this.#clients.get(pacer) ?? new Map<Remote, OciClient>();
    const client =
      clients.get(remote) ??
      new OciClient([{ ...remote, setting: SETTING }], {
        fetch: pacer.fetch,
        deadlineMs: DEADLINE_MS,
      });
    this.#clients.set(pacer, clients.set(remote, client));
    return { pacer, client };
  }
}

/** A deeper path is narrower, however short a `*` makes it. Then it is the one that spells more out. */
function byWidth(a: Remote, b: Remote): number {
  const [one, other] = [a, b].map(({ url }) => ({
    depth: url.split('/').filter(Boolean).length,
    spelled: url.replace(/[*/]/g, '').length,
  }));
  return other.depth - one.depth || other.spelled - one.spelled;
}

function isFor({ apps, owners }: Remote, { name, entity }: Asker): boolean {
  return (
    (!apps && !owners) ||
    (apps ?? []).some(pattern => matchesPattern(pattern, name)) ||
    (owners ?? []).includes(entity.owner?.toLowerCase() ?? '')
  );
}
