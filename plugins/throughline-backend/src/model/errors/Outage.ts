import { isError } from '@backstage/errors';
import { messageOf } from '../../runtime/messageOf';

/** A cluster cannot be asked or watched just now. What needs it waits, whatever the cause. */
export class Outage extends Error {
  readonly name = 'Outage';

  /** Also for a watch that the server refuses: it heals by itself, so it must make a rollout wait, not fail. */
  static of(cause: unknown): Outage {
    return new Outage(messageOf(cause), { cause });
  }
}

const NETWORK_CODES = new Set([
  'EADDRNOTAVAIL',
  'EAI_AGAIN',
  'ECONNABORTED',
  'ECONNREFUSED',
  'ECONNRESET',
  'EHOSTDOWN',
  'EHOSTUNREACH',
  'ENETDOWN',
  'ENETUNREACH',
  'ENOTFOUND',
  'EPIPE',
  'ETIMEDOUT',
  'UND_ERR_BODY_TIMEOUT',
  'UND_ERR_CONNECT_TIMEOUT',
  'UND_ERR_HEADERS_TIMEOUT',
  'UND_ERR_SOCKET',
]);

/** A connection could not be made, broke off, or ran out of time. */
export function isNetworkError(error: unknown): boolean {
  if (!isError(error)) return false;
  const { name, message, code, cause } = error;
  // `fetch` reports each of these as a TypeError, the second while it reads the body.
  if (name === 'TypeError' && ['fetch failed', 'terminated'].includes(message))
    return true;
  return (
    name === 'TimeoutError' ||
    NETWORK_CODES.has(String(code)) ||
    isNetworkError(cause)
  );
}
