import {
  RemoteOutage,
  retryTimeOf,
  type Transport,
} from '@throughline/backstage-plugin-manifests';
import { setTimeout as sleep } from 'node:timers/promises';
import { backoff } from '../runtime/backoff';
import { Slots } from '../runtime/Slots';

type Fetch = NonNullable<Transport['fetch']>;

const CALLS_AT_ONCE = 8;
const BURST_MS = 1000;
const LIMITED_MS = 60_000;
const LONGEST_QUIET_MS = 6 * 3_600_000;
const LONGEST_REST_MS = 30_000;
/** Of an allowance of pulls, this share is left to the clusters. */
const RESERVE = 0.2;

interface HostState {
  failures: number;
  quiet?: RemoteOutage;
}

/**
 * Keeps one account's requests to one registry within its limits. After a rate limit or an outage, calls fail at once for
 * a while, so that none waits for a host that will not answer.
 */
export class Pacer {
  /** By host, so that a store for blobs that is down stops no listing. */
  readonly #hosts = new Map<string, HostState>();
  readonly #slots = new Slots(CALLS_AT_ONCE);
  #nextAt = 0;
  /** Docker Hub counts downloads of manifests, and says on each reply how many are left. */
  isShortOfPulls = false;

  constructor(
    private readonly perSecond: number,
    private readonly send: Fetch,
  ) {}

  /** Calls wait here, and not in `fetch`, where their deadlines would run. */
  run<T>(call: () => Promise<T>): Promise<T> {
    return this.#slots.run('', call);
  }

  readonly fetch: Fetch = async (url, init) => {
    const host = this.#hosts.get(url.host) ?? { failures: 0 };
    this.#hosts.set(url.host, host);
    if (host.quiet && isQuiet(host)) throw host.quiet;
    const now = Date.now();
    this.#nextAt =
      Math.max(this.#nextAt, now - BURST_MS) + 1000 / this.perSecond;
    if (this.#nextAt > now) await sleep(this.#nextAt - now);
    try {
      const response = await this.send(url, init);
      this.#hear(url, host, response);
      return response;
    } catch (error) {
      rest(host, `${url.host} cannot be reached`);
      throw error;
    }
  };

  #hear(url: URL, host: HostState, { status, headers }: Response): void {
    const numberOf = (name: string) =>
      parseInt(headers.get(name) ?? headers.get(`x-${name}`) ?? '', 10);
    const [limit, remaining, reset] = ['limit', 'remaining', 'reset'].map(
      name => numberOf(`ratelimit-${name}`),
    );
    const countsPulls = headers.get('ratelimit-remaining')?.includes(';w=');
    if (countsPulls) this.isShortOfPulls = remaining <= (limit || 0) * RESERVE;

    const now = Date.now();
    // Some give the seconds that are left, and some the time in seconds.
    const resetAt = reset * 1000 + (reset > 1e9 ? 0 : now);
    if (status === 429 || (remaining === 0 && !countsPulls && resetAt > now)) {
      const until = retryTimeOf(headers) ?? (resetAt || now + LIMITED_MS);
      host.quiet = new RemoteOutage(
        `${url.host} has asked for fewer requests`,
        Math.min(until, now + LONGEST_QUIET_MS),
      );
    } else if ([502, 503, 504].includes(status))
      rest(host, `${url.host} answered ${status}`);
    else host.failures = 0;
  }
}

function isQuiet({ quiet }: HostState): boolean {
  return (quiet?.notBefore ?? 0) > Date.now();
}

function rest(host: HostState, message: string): void {
  // Calls that fail together count once.
  if (isQuiet(host)) return;
  const restMs = backoff(++host.failures + 2, LONGEST_REST_MS);
  host.quiet = new RemoteOutage(message, Date.now() + restMs);
}
