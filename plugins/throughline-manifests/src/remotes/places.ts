import { InputError } from '../InputError';
import { isWithin } from './isWithin';

export const SETTING = 'throughline.manifests.remotes';

/** A place that charts, bases or files may come from. */
export interface RemotePlace {
  /** Starts with `https://`, `http://` or `oci://`. It covers all that is below it, and `*` stands for one part of a name. */
  url: string;
  username?: string;
  password?: string;
  /** A bearer token, in place of those two. */
  token?: string;
  /** A registry's service for tokens on another host, which then gets the username and password too. */
  tokenService?: string;
  /** Further places that its index and its redirects may lead to. They get no credentials. */
  downloadsFrom?: string[];
  /** A registry without TLS. */
  plainHttp?: boolean;
  /** The key of app-config that lists it, for messages. By default, that of remote charts. */
  setting?: string;
}

/** The places that may be asked. `any` is for someone's own machine, and has no credentials. */
export type RemotePlaces = RemotePlace[] | 'any';

/** The most specific place that covers the URL. */
export function findPlace(
  places: RemotePlaces,
  url: URL,
): RemotePlace | undefined {
  if (places === 'any')
    return {
      url: `${url.protocol}//${url.host}`,
      plainHttp: /^(?:localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname),
    };
  return places
    .filter(place => isWithin(url.href, [place.url]))
    .sort((a, b) => b.url.length - a.url.length)[0];
}

/** Reads an address that a repo gave, and throws an {@link InputError} unless it is in one of the places. */
export function admit(
  places: RemotePlaces,
  address: string,
): { url: URL; place: RemotePlace } {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // Not quoted: it may hold a password.
  if (url?.username || url?.password)
    throw new InputError(
      `the address on ${url.host} holds a user or a password`,
      `Take them out, and ask the operator to put them in ${SETTING}.`,
    );
  if (!url || !/^(?:https?|oci):$/.test(url.protocol))
    throw new InputError(
      `"${address}" is no address that can be fetched`,
      'Write a whole URL that starts with https:// or oci://.',
    );
  const place = findPlace(places, url);
  if (place) return { url, place };
  throw new InputError(
    `${shown(url)} is not among the places that the operator allows`,
    `Copy it into the repo, or ask the operator to add it to ${SETTING}.`,
  );
}

/** Throws unless a host's answer may lead from the place to this URL. */
export function assertMayFollow(
  places: RemotePlaces,
  from: RemotePlace,
  to: URL,
): void {
  // A store's signed URL may have an encoded slash in its path, which cannot matter where its whole host is allowed.
  const isAllowed = [to, new URL('/', to)].some(
    url =>
      findPlace(places, url) ?? isWithin(url.href, from.downloadsFrom ?? []),
  );
  if (
    isAllowed &&
    /^https?:$/.test(to.protocol) &&
    !to.username &&
    !to.password
  )
    return;
  throw new InputError(
    `${from.url} leads on to ${shown(to)}, which the operator does not allow`,
    `Ask the operator to add ${to.origin} to its "downloadsFrom" in ${from.setting ?? SETTING}.`,
  );
}

export function basicOf({ username, password }: RemotePlace) {
  return username === undefined
    ? undefined
    : `Basic ${Buffer.from(`${username}:${password ?? ''}`).toString('base64')}`;
}

export function authorizationOf(place: RemotePlace): string | undefined {
  return place.token ? `Bearer ${place.token}` : basicOf(place);
}

export function refusedBy(
  what: string,
  status: number,
  { setting = SETTING }: RemotePlace,
): InputError {
  return new InputError(
    `${what} answered ${status}: it is private, or does not exist`,
    `Check the address, or ask the operator for credentials in ${setting} that may read it.`,
  );
}

/** Without its query, which may be a signature. */
export function shown({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname}`;
}
