import { ResponseError } from '@backstage/errors';
import createClient, { type Client } from 'openapi-fetch';
import type { paths } from './openapi.generated';

export interface ThroughlineClientOptions {
  discoveryApi: { getBaseUrl(pluginId: string): Promise<string> };
  fetchApi?: { fetch: typeof fetch };
}

export interface RequestOptions {
  /** A Backstage token. The frontend's fetch API adds its own. */
  token?: string;
  signal?: AbortSignal;
}

/** A status that is no success, and yet carries the route's reply. */
interface OtherReply {
  status: number;
  /** The reply's required keys. They tell it from a proxy's error, or a starting backend's, with the same status. */
  keys: string[];
}

async function isReply(
  response: Response,
  others: OtherReply[],
): Promise<boolean> {
  const other = others.find(({ status }) => status === response.status);
  if (!other) return false;
  // A body that cannot be read as JSON is reported by the caller, as a ResponseError.
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  return (
    typeof body === 'object' &&
    body !== null &&
    other.keys.every(key => key in body)
  );
}

/** Makes one call, and returns the body of its reply. Deadlines and retries are the caller's. */
export async function send<Reply>(
  { discoveryApi, fetchApi = globalThis }: ThroughlineClientOptions,
  { token, signal }: RequestOptions = {},
  call: (client: Client<paths>) => Promise<{ data?: Reply }>,
  otherReplies: OtherReply[] = [],
): Promise<Reply> {
  const { data } = await call(
    createClient<paths>({
      // Backstage asks that discovery's answer is not kept.
      baseUrl: await discoveryApi.getBaseUrl('throughline'),
      headers: token ? { authorization: `Bearer ${token}` } : {},
      async fetch(request) {
        // Backstage's fetch middleware copies a Request before it passes the original on, which uses up its body.
        const response = await fetchApi.fetch(request.url, {
          method: request.method,
          headers: Object.fromEntries(request.headers),
          body: (await request.text()) || undefined,
          signal,
        });
        if (response.ok) return response;
        // openapi-fetch gives data only for a success.
        if (await isReply(response, otherReplies))
          return new Response(await response.text());
        throw await ResponseError.fromResponse(response);
      },
    }),
  );
  if (data === undefined) throw new Error('The reply was empty');
  return data;
}
