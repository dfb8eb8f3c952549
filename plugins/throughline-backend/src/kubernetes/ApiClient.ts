import type { V1Status } from '@kubernetes/client-node';
import { createDispatcher } from '@throughline/backstage-plugin-node';
import { request, type Dispatcher } from 'undici';
import { KubernetesError, MISFIT } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import { digest } from '../runtime/digest';
import { withDeadline } from '../runtime/withDeadline';
import { Deferrals, notBeforeOf } from './Deferrals';
import { ServerClock } from './ServerClock';
import { traceHeaders } from './writingAs';

/** How to reach a cluster right now. */
export interface Access {
  server: string;
  headers: Record<string, string>;
  tls: {
    ca?: string;
    cert?: string;
    key?: string;
    servername?: string;
    rejectUnauthorized?: boolean;
  };
  /** In place of the environment's. */
  proxy?: URL;
}

export interface ApiRequest {
  method?: Dispatcher.HttpMethod;
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: object;
  contentType?: string;
}

const DEADLINE_MS = 30_000;
const TOO_LATE = 'The operation was aborted due to timeout';
const TRIES = 3;
/** An API server that has just started refuses everyone until it has read its roles. */
const STARTING_MS = 10_000;
// Backstage's strategies state no expiry. The shortest-lived of their tokens, EKS's, lasts 15 minutes.
const ACCESS_REUSED_MS = 60_000;

interface Session {
  access: Access;
  agent: Dispatcher;
}

/**
 * HTTP to one API server. The generated clients of `@kubernetes/client-node` open a new TLS
 * connection for each request and drop the fields that they do not model, so only its types are used.
 * A request fails with a `KubernetesError` if the server has answered, and otherwise with an `Outage`.
 */
export class ApiClient {
  readonly clock = new ServerClock();
  readonly #getAccess: () => Promise<Access>;
  readonly #closed = new AbortController();
  readonly #deferrals = new Deferrals();
  #unreachableAt = -Infinity;
  #session?: { value: Promise<Session>; until: number };
  #pool?: { route: string; agent: Dispatcher };

  constructor(getAccess: () => Promise<Access>) {
    this.#getAccess = getAccess;
  }

  async json<T>(call: ApiRequest): Promise<T> {
    const text = await this.text(call);
    try {
      return JSON.parse(text) as T;
    } catch {
      throw new Outage('it answered with something that is not JSON');
    }
  }

  async text(call: ApiRequest): Promise<string> {
    // `AbortSignal.timeout` would keep its timer after the reply, and then make an error for nobody.
    const deadline = new AbortController();
    const timer = setTimeout(
      () => deadline.abort(new DOMException(TOO_LATE, 'TimeoutError')),
      DEADLINE_MS,
    );
    try {
      const response = await this.#send(call, deadline.signal);
      return await response.body.text().catch(error => {
        throw Outage.of(error);
      });
    } finally {
      clearTimeout(timer);
    }
  }

  /** The end of a reply of any size. No more than that is held in memory. */
  async tail(call: ApiRequest, characters: number): Promise<string> {
    const { body } = await this.#send(call, AbortSignal.timeout(DEADLINE_MS));
    const decoder = new TextDecoder();
    let tail = '';
    for await (const chunk of body)
      tail = (tail + decoder.decode(chunk, { stream: true })).slice(
        -characters,
      );
    // The cut may have gone through a surrogate pair.
    return (tail + decoder.decode()).slice(-characters).replace(/^\p{Cs}/u, '');
  }

  /** Resolves once the server has accepted the request, with the lines that it then sends. */
  async stream(
    call: ApiRequest,
    signal: AbortSignal,
  ): Promise<AsyncIterable<string>> {
    return linesOf(await this.chunks(call, signal));
  }

  /** The same, with the bytes as they come. */
  async chunks(
    call: ApiRequest,
    signal: AbortSignal,
  ): Promise<AsyncIterable<Uint8Array>> {
    const { body } = await this.#send(call, signal);
    // Leaving early aborts the body, which is no error.
    return body.on('error', () => {});
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#pool?.agent.destroy();
  }

  async #send(
    call: ApiRequest,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const key = `${call.method ?? 'GET'} ${call.path}`;
    let reauthenticated = false;
    for (let tries = 1; ; tries++) {
      await this.#deferrals.pass(key, signal).catch(error => {
        throw error instanceof KubernetesError ? error : Outage.of(error);
      });
      try {
        return await this.#sendOnce(call, signal);
      } catch (error) {
        if (!(error instanceof KubernetesError)) {
          if (!signal.aborted) this.#unreachableAt = Date.now();
          throw Outage.of(error);
        }
        if (
          error.code === 403 &&
          Date.now() - this.#unreachableAt < STARTING_MS
        )
          throw new KubernetesError(503, {
            message: `its API server may still be starting: ${error.message}`,
          });
        if (error.notBefore !== undefined) {
          this.#deferrals.note(key, error);
          if (tries >= TRIES) throw error;
        } else if (error.code === 401 && !reauthenticated) {
          // The token may have been rotated since it was fetched.
          this.#session = undefined;
          reauthenticated = true;
        } else throw error;
      }
    }
  }

  async #sendOnce(
    call: ApiRequest,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const { access, agent } = await this.#currentSession();
    const url = new URL(access.server.replace(/(?<!\/)\/+$/, '') + call.path);
    for (const [key, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    const { method = 'GET' } = call;
    const response = await request(url, {
      dispatcher: agent,
      method,
      headers: {
        ...access.headers,
        'user-agent': 'throughline',
        ...(method !== 'GET' && traceHeaders()),
        ...(call.body && {
          'content-type': call.contentType ?? 'application/json',
        }),
      },
      body: call.body && JSON.stringify(call.body),
      headersTimeout: DEADLINE_MS,
      signal,
    });
    this.clock.hear(response.headers.date, Date.now());
    if (response.statusCode < 300) return response;

    const status = parseStatus(await response.body.text());
    throw new KubernetesError(
      MISFIT.test(status.message ?? '') ? 400 : response.statusCode,
      status,
      response.statusCode === 429 || response.statusCode >= 500
        ? notBeforeOf(response.headers['retry-after'], Date.now())
        : undefined,
    );
  }

  #currentSession(): Promise<Session> {
    if (!this.#session || this.#session.until < Date.now()) {
      const value = this.#openSession();
      this.#session = { value, until: Date.now() + ACCESS_REUSED_MS };
      value.catch(() => {
        if (this.#session?.value === value) this.#session = undefined;
      });
    }
    return this.#session.value;
  }

  async #openSession(): Promise<Session> {
    const access = await withDeadline(
      'Getting a credential',
      DEADLINE_MS,
      this.#getAccess(),
    );
    this.#closed.signal.throwIfAborted();
    const { tls, proxy } = access;
    const route = digest([tls, proxy]);
    if (this.#pool?.route !== route) {
      // Lets the requests on the old certificate finish.
      this.#pool?.agent.close(() => {});
      this.#pool = {
        route,
        agent: createDispatcher({ tls, proxy, keepAliveTimeout: 60_000 }),
      };
    }
    return { access, agent: this.#pool.agent };
  }
}

/** A last line with no end was cut off, and is dropped. */
async function* linesOf(
  body: AsyncIterable<Uint8Array>,
): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of body) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

function parseStatus(text: string): V1Status {
  try {
    return { ...JSON.parse(text) };
  } catch {
    // A proxy in between answered, not the API server.
    return {};
  }
}
