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

/** Makes one call, and returns the body of its reply. Deadlines and retries are the caller's. */
export async function send<Reply>(
  { discoveryApi, fetchApi = globalThis }: ThroughlineClientOptions,
  { token, signal }: RequestOptions = {},
  call: (client: Client<paths>) => Promise<{ data?: Reply }>,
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
        if (!response.ok) throw await ResponseError.fromResponse(response);
        return response;
      },
    }),
  );
  if (data === undefined) throw new Error('The reply was empty');
  return data;
}
