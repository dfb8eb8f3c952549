import { createHash } from 'node:crypto';
import type { z } from 'zod';
import { InputError } from '../InputError';
import { describeBytes } from '../limits';
import { shown } from './places';

const DEADLINE_MS = 60_000;
const MOST_REDIRECTS = 5;

/** A host that cannot be asked now. The same request may work later. */
export class RemoteOutage extends Error {
  override readonly name = 'RemoteOutage';

  /** `notBefore`: when a host that limits its rate wants to be asked again. */
  constructor(
    message: string,
    readonly notBefore?: number,
  ) {
    super(message);
  }
}

/** How requests are made. */
export interface Transport {
  /** By default, Node's own. */
  fetch?: (url: URL, init: RequestInit) => Promise<Response>;
  /** For each download, with its redirects. */
  deadlineMs?: number;
}

export interface Download {
  url: URL;
  /** By default, GET. */
  method?: 'HEAD';
  headers?: Record<string, string>;
  maxBytes: number;
  authorizationFor(url: URL): string | undefined;
  /** Throws unless a redirect may lead there. */
  assertMayFollow(url: URL): void;
}

export interface Downloaded {
  /** After any redirects. */
  url: URL;
  status: number;
  headers: Headers;
  /** Empty unless the status is 200. */
  body: Buffer;
}

/** A request within a deadline and a size. Redirects are followed here, so that each is checked, and gets only its own credentials. */
export async function download(
  { fetch: send = fetch, deadlineMs = DEADLINE_MS }: Transport,
  request: Download,
): Promise<Downloaded> {
  const signal = AbortSignal.timeout(deadlineMs);
  let { url } = request;
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const authorization = request.authorizationFor(url);
      const response = await send(url, {
        signal,
        method: request.method,
        redirect: 'manual',
        headers: {
          ...request.headers,
          ...(authorization && { authorization }),
        },
      });
      const { status, headers } = response;
      if (status === 200) {
        const body = await readBody(response, request);
        return { url, status, headers, body };
      }
      await response.body?.cancel();
      if (status === 408 || status === 429 || status >= 500)
        throw new RemoteOutage(
          `${url.host} answered ${status}`,
          retryTimeOf(headers),
        );
      const location = headers.get('location');
      if (!location || ![301, 302, 303, 307, 308].includes(status))
        return { url, status, headers, body: Buffer.alloc(0) };
      url = new URL(location, url);
      request.assertMayFollow(url);
    }
  } catch (error) {
    if (error instanceof InputError || error instanceof RemoteOutage)
      throw error;
    throw new RemoteOutage(
      signal.aborted
        ? `${url.host} took more than ${deadlineMs / 1000} s`
        : `${url.host} cannot be reached: ${causeOf(error)}`,
    );
  }
  throw new InputError(
    `${shown(request.url)} redirects more than ${MOST_REDIRECTS} times`,
    'Check the address.',
  );
}

export function sha256Of(bytes: Buffer): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}

export function assertDigest(what: string, bytes: Buffer, digest: string) {
  const algorithm = /^sha(?:384|512)(?=:)/.exec(digest)?.[0] ?? 'sha256';
  const actual = `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
  if (actual !== digest.toLowerCase())
    throw new InputError(
      `${what} has the digest ${actual}, and its host announced ${digest}`,
      'It was damaged or replaced. Ask its publisher to publish it again, or name another version.',
    );
}

/** Undefined for what is no JSON. */
export function jsonOf(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** A registry's answer. */
export function parse<T>(schema: z.ZodType<T>, body: Buffer, what: string): T {
  const { data } = schema.safeParse(jsonOf(body));
  if (data === undefined)
    throw new RemoteOutage(`${what} came in a form that is no registry's`);
  return data;
}

async function readBody(
  { body }: Response,
  { url, maxBytes }: Download,
): Promise<Buffer> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; reader;) {
    const { done, value } = await reader.read();
    if (done) break;
    size += value.length;
    if (size > maxBytes) {
      await reader.cancel();
      throw new InputError(
        `${shown(url)} is larger than ${describeBytes(maxBytes)}`,
        'Check the address, or use a smaller one.',
      );
    }
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

/** When a host wants to be asked again, if it says. */
export function retryTimeOf(headers: Headers): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const time = /^\d+$/.test(text)
    ? Date.now() + Number(text) * 1000
    : Date.parse(text);
  return Number.isNaN(time) ? undefined : time;
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
function causeOf(error: unknown): string {
  const { cause, message, code } = Object(error) as {
    cause?: unknown;
    message?: string;
    code?: string;
  };
  return cause ? causeOf(cause) : message || code || String(error);
}
