import { z } from 'zod';
import { InputError } from '../InputError';
import { download, parse, type Transport } from './download';
import { isWithin } from './isWithin';
import {
  assertMayFollow,
  authorizationOf,
  basicOf,
  refusedBy,
  SETTING,
  shown,
  type RemotePlace,
  type RemotePlaces,
} from './places';

const ANSWER_BYTES = 2 ** 20;
const KEPT = 10_000;
/** The protocol's default, and its least. */
const TOKEN_SECONDS = 60;
/** A token must last until its request has arrived. */
const MARGIN_MS = 5_000;

const grant = z.object({
  token: z.string().optional(),
  access_token: z.string().optional(),
  expires_in: z.number().optional().catch(undefined),
});

export interface Repository {
  address: string;
  /** Empty for the registry as a whole. */
  name: string;
  /** Ends in `/v2/NAME/`. */
  base: URL;
  place: RemotePlace;
}

interface Login {
  challenge: string;
  authorization: Promise<string | undefined>;
  /** Absent until the token service has answered. */
  expiresAt?: number;
}

/** Answers registries' challenges, with basic authentication or with a token, and keeps each answer for as long as it lasts. */
export class OciLogins {
  /** By repository, since a token is for one. The oldest comes first. */
  readonly #logins = new Map<string, Login>();

  constructor(
    private readonly places: RemotePlaces,
    private readonly transport: Transport,
  ) {}

  /** What to send before any challenge. A token that has expired is replaced first. */
  async current(repository: Repository): Promise<string | undefined> {
    const { address, place } = repository;
    const login = this.#logins.get(address);
    if (!login) return place.token && authorizationOf(place);
    return (login.expiresAt ?? Infinity) > Date.now()
      ? login.authorization
      : this.meet(repository, login.challenge);
  }

  /** The answer to a challenge, if there is one. Requests that meet it at once share one token. */
  meet(repository: Repository, challenge: string): Promise<string | undefined> {
    const { address } = repository;
    const known = this.#logins.get(address);
    if (known && known.expiresAt === undefined) return known.authorization;
    const login: Login = {
      challenge,
      authorization: this.#answer(repository, challenge).then(
        ({ authorization, seconds }) => {
          login.expiresAt = Date.now() + seconds * 1000 - MARGIN_MS;
          return authorization;
        },
        error => {
          this.#logins.delete(address);
          throw error;
        },
      ),
    };
    this.#logins.delete(address);
    this.#logins.set(address, login);
    const [oldest] = this.#logins.keys();
    if (this.#logins.size > KEPT) this.#logins.delete(oldest);
    return login.authorization;
  }

  async #answer(
    { address, name, base, place }: Repository,
    challenge: string,
  ): Promise<{ authorization?: string; seconds: number }> {
    if (!/^bearer /i.test(challenge))
      return { authorization: basicOf(place), seconds: Infinity };
    const said = new Map(
      [
        ...challenge.slice(0, 4096).matchAll(/\b(realm|service)="([^"]*)"/g),
      ].map(([, key, value]) => [key, value]),
    );
    const realm = said.get('realm') ?? '';
    if (!URL.canParse(realm)) return { seconds: 0 };
    const url = new URL(realm);
    const isTrusted = (to: URL) =>
      to.origin === base.origin ||
      (!!place.tokenService && isWithin(to.href, [place.tokenService]));
    if (!isTrusted(url) && this.places !== 'any')
      throw new InputError(
        `${address} asks for a token from ${shown(url)}, which the operator does not allow`,
        `Ask the operator to set that as the "tokenService" of ${place.url} in ${place.setting ?? SETTING}.`,
      );
    const service = said.get('service');
    if (service) url.searchParams.set('service', service);
    if (name) url.searchParams.set('scope', `repository:${name}:pull`);
    const { status, body } = await download(this.transport, {
      url,
      maxBytes: ANSWER_BYTES,
      authorizationFor: to =>
        isTrusted(to) ? authorizationOf(place) : undefined,
      assertMayFollow: to => {
        if (!isTrusted(to)) assertMayFollow(this.places, place, to);
      },
    });
    // With no credentials to refuse, that says no more than the challenge did.
    if ([401, 403].includes(status) && !authorizationOf(place))
      return { seconds: 0 };
    if (status !== 200)
      throw refusedBy(`the token service of ${address}`, status, place);
    const granted = parse(grant, body, `the token for ${address}`);
    const token = granted.token || granted.access_token;
    return {
      // `fetch` would quote a token that cannot be a header in its error.
      authorization:
        token && /^[!-~]+$/.test(token) ? `Bearer ${token}` : undefined,
      seconds: Math.max(granted.expires_in ?? 0, TOKEN_SECONDS),
    };
  }
}
