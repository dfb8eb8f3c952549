import { isError } from '@backstage/errors';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { isNetworkError } from '../model/errors/Outage';
import { messageOf } from '../runtime/messageOf';
import type { Host, HostRight } from './HostApi';
import { responseOf, type Headers, type HttpError } from './http';

// GitHub asks for a minute when it names no time.
const UNNAMED_WAIT_MS = 60_000;
const SHORTEST_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 3_600_000;
const QUOTED_CHARACTERS = 300;

export interface HostCall {
  host: Pick<Host, 'product' | 'url' | 'rights'>;
  /** Such as "open a pull request". */
  action: string;
  right: HostRight;
  /** What must not be quoted. */
  secrets: string[];
  now: number;
}

/** Says whether a failed call may succeed later, and when; or else what a person must change. Undefined if the host is not the cause. */
export function judgeHostError(
  error: unknown,
  { host, action, right, secrets, now }: HostCall,
): StepDelay | StepFailure | undefined {
  const waiting = `waiting to ${action} in ${host.url}: ${host.product}`;
  const response = responseOf(error);
  if (!response)
    return isSilence(error)
      ? new StepDelay(`${waiting} ${describeSilence(error)}`)
      : undefined;

  const { status, headers } = response;
  const said = quote(error, secrets);
  if (isRateLimit(error)) return rateLimited(host, askAgainAt(response, now));
  if (status >= 500 || status === 408)
    return new StepDelay(
      `${waiting} answered ${status}`,
      headers['retry-after'] ? askAgainAt(response, now) : undefined,
    );

  const setting = `integrations.${host.product.toLowerCase()}`;
  const needed = `the credentials in ${setting} need ${host.rights[right]}`;
  const fixes: Record<number, string> = {
    401: `. Give ${setting} credentials that are valid and have not expired`,
    403: `. For that, ${needed}`,
    404: `. Either it does not exist, or ${needed}`,
  };
  const fix =
    status < 400 ? '. If the repo has moved, use its new URL' : fixes[status];
  return new StepFailure(
    `${host.product} refused to ${action} in ${host.url} (${status}${said && `: ${said}`})${fix ?? ''}`,
  );
}

export function isRateLimit(error: unknown): boolean {
  const { status, headers = {} } = responseOf(error) ?? {};
  return (
    status === 429 ||
    (status === 403 &&
      (headers['x-ratelimit-remaining'] === '0' ||
        Boolean(headers['retry-after']) ||
        /rate limit|abuse/i.test(messageOf(error))))
  );
}

export function rateLimited(host: HostCall['host'], until: number): StepDelay {
  return new StepDelay(
    `waiting for ${host.product}'s rate limit on ${host.url}, until ${new Date(until).toISOString()}`,
    until,
  );
}

/** An error's message, short and without secrets. */
export function quote(error: unknown, secrets: string[]): string {
  return hide(messageOf(error), secrets)
    .replace(/\s+/g, ' ')
    .slice(0, QUOTED_CHARACTERS);
}

/** When the quota is renewed, if the request that got these headers left no more than this share of it. */
export function renewedAt(
  headers: Headers,
  now: number,
  share = 0,
): number | undefined {
  const prefix = headers['x-ratelimit-remaining'] ? 'x-ratelimit' : 'ratelimit';
  const left = Number(headers[`${prefix}-remaining`] || NaN);
  const limit = Number(headers[`${prefix}-limit`]) || 0;
  return left <= share * limit
    ? askAgainAt({ headers: { ...headers, [`${prefix}-remaining`]: '0' } }, now)
    : undefined;
}

function askAgainAt(
  { headers }: Pick<HttpError['response'], 'headers'>,
  now: number,
): number {
  const retryAfter = headers['retry-after'] ?? '';
  const reset =
    // GitHub sends its hourly reset with every answer, also with one about another limit.
    headers['x-ratelimit-remaining'] === '0'
      ? headers['x-ratelimit-reset']
      : headers['ratelimit-reset'];
  // The host's times count from its own clock.
  const hostsNow = Date.parse(headers.date ?? '') || now;
  const wait =
    [
      /^\d+$/.test(retryAfter)
        ? Number(retryAfter) * 1000
        : Date.parse(retryAfter) - hostsNow,
      Number(reset) * 1000 - hostsNow,
    ].find(Number.isFinite) ?? UNNAMED_WAIT_MS;
  return now + Math.min(Math.max(wait, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
}

/** Octokit gives each request that got no answer the status 500, and keeps no cause. */
function isSilence(error: unknown): boolean {
  return (
    (isError(error) &&
      (['AbortError', 'SyntaxError'].includes(error.name) ||
        error.status === 500)) ||
    isNetworkError(error)
  );
}

/** The same error, fit for a log. */
export function withoutSecrets(error: unknown, secrets: string[]): Error {
  const { name, stack = '' } = isError(error) ? error : new Error();
  return Object.assign(new Error(hide(messageOf(error), secrets)), {
    name,
    stack: hide(stack, secrets),
  });
}

function hide(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}

/** Only a code is taken from the error: the text of some quotes the request's headers. */
function describeSilence(error: unknown): string {
  const { name, message, cause } = error as Error & {
    cause?: { code?: string };
  };
  if (name === 'TimeoutError') return 'did not answer in time';
  if (name === 'SyntaxError')
    return 'answered with something that its API does not send';
  const code = cause?.code ?? /\bE[A-Z_]{4,20}\b/.exec(message)?.[0];
  return `cannot be reached${code ? ` (${code})` : ''}`;
}
