import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesError } from '../model/errors/KubernetesError';

/** A longer wait would hold a worker, so it is left to the caller. */
const WAITED_OUT_MS = 5_000;
const LONGEST_MS = 5 * 60_000;

/** The time that a `Retry-After` header names, in seconds or as a date. */
export function notBeforeOf(
  header: string | string[] | undefined,
  now: number,
): number | undefined {
  if (typeof header !== 'string') return undefined;
  const time = /^\d+$/.test(header)
    ? now + Number(header) * 1000
    : Date.parse(header);
  return Number.isNaN(time) ? undefined : Math.min(time, now + LONGEST_MS);
}

/** The requests that the server has asked not to get again yet. However often a stage is woken, they are not sent. */
export class Deferrals {
  readonly #refusals = new LRUCache<string, KubernetesError>({
    ttl: LONGEST_MS,
    ttlAutopurge: true,
  });

  note(request: string, refusal: KubernetesError): void {
    this.#refusals.set(request, refusal);
  }

  /** Resolves when the request may be sent, if that is soon, and otherwise throws the refusal again. */
  async pass(request: string, signal: AbortSignal): Promise<void> {
    const refusal = this.#refusals.get(request);
    const waitMs = (refusal?.notBefore ?? 0) - Date.now();
    if (waitMs > WAITED_OUT_MS) throw refusal;
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
  }
}
