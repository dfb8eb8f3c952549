import { z } from 'zod';
import { InputError } from '../InputError';
import {
  assertDigest,
  download,
  parse,
  sha256Of,
  type Download,
  type Downloaded,
  type Transport,
} from './download';
import { OciLogins, type Repository } from './OciLogins';
import {
  admit,
  assertMayFollow,
  refusedBy,
  shown,
  type RemotePlaces,
} from './places';

const MIB = 2 ** 20;
const ANSWER_BYTES = 4 * MIB;
const MOST_PAGES = 100;
/** The most that ECR and Distribution accept. */
const PAGE_SIZE = 1000;
const ROUND_SIZE = 50;
const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
];
const TAG = /^\w[-\w.]{0,127}$/;
const DIGEST =
  /^(?:sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128})$/;

const descriptor = z.object({
  mediaType: z.string(),
  digest: z.string().regex(DIGEST),
  size: z.number(),
  platform: z.object({ os: z.string() }).optional().catch(undefined),
});
const manifest = z.object({
  config: descriptor.optional(),
  layers: z
    .array(descriptor)
    .nullish()
    .transform(all => all ?? []),
  manifests: z.array(descriptor).default([]),
  annotations: z.record(z.string(), z.string()).optional().catch(undefined),
});
const tagList = z.object({ tags: z.array(z.string()).nullish() });

/** Names a blob or a manifest by its content. */
export interface OciDescriptor {
  mediaType: string;
  digest: string;
  size: number;
  /** Of a manifest in an index. */
  platform?: { os: string };
}

/** An image's or an artifact's manifest, or an index of `manifests`. */
export interface OciManifest {
  digest: string;
  config?: OciDescriptor;
  layers: OciDescriptor[];
  manifests: OciDescriptor[];
  annotations?: Record<string, string>;
}

/**
 * Reads OCI registries, whatever they hold. A repository is written `oci://HOST/NAME`, and must be in one of the places.
 * It throws an {@link InputError} for a refusal, and a {@link RemoteOutage} for what may pass.
 */
export class OciClient {
  readonly #logins: OciLogins;

  constructor(
    private readonly places: RemotePlaces,
    private readonly transport: Transport = {},
  ) {
    this.#logins = new OciLogins(places, transport);
  }

  /** All of them, in the registry's order. */
  async tags(address: string): Promise<string[]> {
    const repository = this.#open(address);
    const all = new Set<string>();
    let query = `?n=${PAGE_SIZE}`;
    let isGuess = false;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const url = new URL(`tags/list${query}`, repository.base);
      const answer = await this.#ask(repository, { url });
      if (isGuess && [400, 404].includes(answer.status)) return [...all];
      assertFound(answer, address, repository);
      const page =
        parse(tagList, answer.body, `the tags of ${address}`).tags ?? [];
      const before = all.size;
      for (const tag of page) all.add(tag);
      const link = nextQueryOf(answer.headers, url);
      // The link is optional, so a page of a round size may have been cut off without one.
      isGuess = link === undefined;
      if (isGuess && (all.size === before || page.length % ROUND_SIZE > 0))
        return [...all];
      query =
        link ?? `?n=${PAGE_SIZE}&last=${encodeURIComponent(page.at(-1) ?? '')}`;
    }
    throw new InputError(
      `${address} has more than ${MOST_PAGES} pages of tags`,
      'Name an exact version, or delete old tags.',
    );
  }

  /** Of a manifest or an index, by its tag or digest. Undefined if there is none. It downloads one only if the registry names no digest. */
  async digest(
    address: string,
    reference: string,
  ): Promise<string | undefined> {
    const { repository, request, what } = this.#locate(address, reference);
    const head = await this.#ask(repository, { ...request, method: 'HEAD' });
    if (head.status === 404) return undefined;
    if (head.status !== 405) {
      assertFound(head, what, repository);
      const said = head.headers.get('docker-content-digest') ?? '';
      if (DIGEST.test(said)) return said;
    }
    const answer = await this.#ask(repository, request);
    if (answer.status === 404) return undefined;
    assertFound(answer, what, repository);
    return toManifest(answer, reference, what).digest;
  }

  /** `reference` is a tag or a digest. */
  async manifest(address: string, reference: string): Promise<OciManifest> {
    const { repository, request, what } = this.#locate(address, reference);
    const answer = await this.#ask(repository, request);
    assertFound(answer, what, repository);
    return toManifest(answer, reference, what);
  }

  /** Throws unless the repository's registry answers, and accepts the place's credentials. The repository need not exist. */
  async ping(address: string): Promise<void> {
    const { base, place } = this.#open(address);
    const repository = { address: base.host, name: '', base, place };
    const answer = await this.#ask(repository, { url: new URL('/v2/', base) });
    // One with public repositories may still turn away a stranger who names none.
    const isAnonymous = !place.username && !place.token;
    if (answer.status !== 401 || !isAnonymous)
      assertFound(answer, base.host, repository);
  }

  /** Its content, verified. */
  async blob(
    address: string,
    { digest }: OciDescriptor,
    maxBytes: number,
  ): Promise<Buffer> {
    const repository = this.#open(address);
    const answer = await this.#ask(repository, {
      url: new URL(`blobs/${digest}`, repository.base),
      headers: { 'accept-encoding': 'identity' },
      maxBytes,
    });
    assertFound(answer, `the layer ${digest} of ${address}`, repository);
    assertDigest(`a layer of ${address}`, answer.body, digest);
    return answer.body;
  }

  #locate(address: string, reference: string) {
    if (!TAG.test(reference) && !DIGEST.test(reference))
      throw new InputError(
        `"${reference}" is neither a tag nor a digest`,
        'Check the version.',
      );
    const repository = this.#open(address);
    return {
      repository,
      what: `${address}${TAG.test(reference) ? ':' : '@'}${reference}`,
      request: {
        url: new URL(`manifests/${reference}`, repository.base),
        headers: { accept: MANIFEST_TYPES.join(', ') },
      },
    };
  }

  #open(address: string): Repository {
    const { url, place } = admit(this.places, address);
    const path = url.pathname.slice(1);
    if (
      url.protocol !== 'oci:' ||
      url.search ||
      url.hash ||
      !path.split('/').every(part => /^[a-z\d][-\w.]*$/.test(part))
    )
      throw new InputError(
        `${shown(url)} is no repository of a registry`,
        'Write it as oci://HOST/NAME, in lower case.',
      );
    const isHub = /^(?:index\.)?docker\.io$/.test(url.host);
    const name = isHub && !path.includes('/') ? `library/${path}` : path;
    const host = isHub ? 'registry-1.docker.io' : url.host;
    const scheme = place.plainHttp ? 'http' : 'https';
    const base = new URL(`${scheme}://${host}/v2/${name}/`);
    return { address, name, base, place };
  }

  async #ask(
    repository: Repository,
    request: Pick<Download, 'url'> & Partial<Download>,
  ): Promise<Downloaded> {
    const { base, place } = repository;
    const ask = (authorization: string | undefined) =>
      download(this.transport, {
        maxBytes: ANSWER_BYTES,
        ...request,
        authorizationFor: to =>
          to.origin === base.origin ? authorization : undefined,
        assertMayFollow: to => {
          if (to.origin !== base.origin)
            assertMayFollow(this.places, place, to);
        },
      });
    const answer = await ask(await this.#logins.current(repository));
    if (answer.status !== 401 || answer.url.origin !== base.origin)
      return answer;
    const authorization = await this.#logins.meet(
      repository,
      answer.headers.get('www-authenticate') ?? '',
    );
    return authorization ? ask(authorization) : answer;
  }
}

function assertFound(
  { status }: Downloaded,
  what: string,
  { place }: Repository,
): void {
  if (status === 200) return;
  if (status === 401 || status === 403) throw refusedBy(what, status, place);
  throw new InputError(
    status === 404 ? `${what} was not found` : `${what} answered ${status}`,
    'Check the address and the version, and that it has been pushed.',
  );
}

function toManifest(
  { body, headers }: Downloaded,
  reference: string,
  what: string,
): OciManifest {
  const digest = DIGEST.test(reference)
    ? reference
    : headers.get('docker-content-digest')?.toLowerCase();
  if (digest) assertDigest(what, body, digest);
  return {
    ...parse(manifest, body, `the manifest of ${what}`),
    digest: digest || sha256Of(body),
  };
}

/** Only its query is taken: behind a proxy, a registry may name itself by another host, and no link may lead away. */
function nextQueryOf(headers: Headers, url: URL): string | undefined {
  const next = headers
    .get('link')
    ?.split(',')
    .find(link => /rel="?next/.test(link));
  const target = next?.slice(next.indexOf('<') + 1, next.indexOf('>'));
  return target && URL.canParse(target, url.href)
    ? new URL(target, url).search
    : undefined;
}
