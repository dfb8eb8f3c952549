import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, KubernetesError } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import type { LiveObject } from '../model/objects';
import { backoff } from '../runtime/backoff';
import type { ApiClient } from './ApiClient';
import { listAll } from './listAll';
import { ObjectCache } from './ObjectCache';
import { eventParserFor } from './parseEvent';

export interface WatchListener {
  /**
   * `before` and `after` are the cache's, and absent where it did not, or no longer does, hold the object.
   * `listed`: a new list has shown the change, so the states in between were missed.
   */
  changed(
    object: LiveObject,
    before?: LiveObject,
    after?: LiveObject,
    listed?: boolean,
  ): void;
  /** The watch has started, broken or come back: anything may have changed. */
  reset(error?: unknown): void;
}

export interface WatchOptions {
  /** The server ends a watch after this long, or up to half as long again, and it is renewed. */
  timeoutMs: number;
  labelSelector?: string;
  cache?: ObjectCache;
  /** A connection has gone silent, and is replaced. */
  stalled?(): void;
}

/** Shares of the timeout: how late the server's end of a watch may be, and the echo of a write. */
const END_GRACE = 1 / 4;
const ECHO_GRACE = 1 / 6;

// A kind whose CRD is not installed is no outage that needs noticing soon.
const MISSING_KIND_RETRY_MS = 60_000;

/** Keeps a cache of one collection current, for as long as the process runs. */
export class Watch {
  readonly #stopped = new AbortController();
  readonly #firstTry = Promise.withResolvers<void>();
  readonly cache: ObjectCache;
  #failure?: unknown;
  #hasStarted = false;
  /** Cuts the stream that is being read. */
  #cut?: AbortController;
  #echoTimer?: NodeJS.Timeout;

  constructor(
    private readonly client: ApiClient,
    private readonly path: string,
    private readonly listener: WatchListener,
    private readonly options: WatchOptions,
  ) {
    this.cache = options.cache ?? new ObjectCache();
    void this.#run();
  }

  /** Takes a reply of the server. The watch must bring the same soon, which shows a stall long before the timeout does. */
  remember(object: LiveObject): void {
    this.cache.remember(object);
    this.#awaitEcho();
  }

  /** Resolves if the cache can be trusted, and throws the cause if not. */
  async current(): Promise<void> {
    await this.#firstTry.promise;
    if (this.#failure) throw this.#failure;
  }

  get broken(): boolean {
    return this.#failure !== undefined && !hasCode(this.#failure, 404);
  }

  /** Broken for another reason than a right that the operator has not given. */
  get cutOff(): boolean {
    return this.broken && !hasCode(this.#failure, 403);
  }

  stop(): void {
    clearTimeout(this.#echoTimer);
    this.#failure = new Outage('the backend is stopping');
    this.#firstTry.resolve();
    this.#stopped.abort();
  }

  /** If not, a reset follows the next list. */
  get #isUnbroken(): boolean {
    return this.#hasStarted && this.#failure === undefined;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopped;
    let listed = false;
    let failures = 0;
    while (!signal.aborted) {
      const started = Date.now();
      let missing = false;
      try {
        if (!listed) await this.#list();
        await this.#follow(!listed);
        listed = true;
      } catch (error) {
        if (signal.aborted) return;
        listed = false;
        missing = hasCode(error, 404);
        // One 410 is routine: the position has expired, and a list follows.
        if (!hasCode(error, 410) || failures > 0) this.#report(error);
      }
      // A server that hangs up at once must not be called in a tight loop.
      failures = Date.now() - started > 5_000 ? 0 : failures + 1;
      if (failures > 0)
        await sleep(
          missing ? MISSING_KIND_RETRY_MS : backoff(failures, 10_000),
          undefined,
          { signal },
        ).catch(() => {});
    }
  }

  async #list(): Promise<void> {
    const { items, resourceVersion } = await listAll<LiveObject>(
      this.client,
      this.path,
      { labelSelector: this.options.labelSelector },
      item => this.cache.slim(item),
    );
    const changes = this.cache.replaceWithSlim(items, resourceVersion);
    if (this.#isUnbroken)
      for (const { object, before, after } of changes)
        this.listener.changed(object, before, after, true);
  }

  async #follow(afterList: boolean): Promise<void> {
    // The server ends each watch in time. One that does not end has stalled, and is cut.
    const { timeoutMs, stalled } = this.options;
    const timeoutSeconds = Math.ceil(
      (timeoutMs * (1 + Math.random() / 2)) / 1000,
    );
    const cut = new AbortController();
    const timer = setTimeout(
      () => cut.abort(new Error('the watch stalled')),
      timeoutSeconds * 1000 + timeoutMs * END_GRACE,
    );
    try {
      const lines = await this.client.stream(
        {
          path: this.path,
          query: {
            watch: true,
            labelSelector: this.options.labelSelector,
            resourceVersion: this.cache.position,
            allowWatchBookmarks: true,
            timeoutSeconds,
          },
        },
        AbortSignal.any([this.#stopped.signal, cut.signal]),
      );
      this.#cut = cut;
      if (afterList && !this.#isUnbroken) this.#report(undefined);
      const parse = eventParserFor(this.path);
      for await (const line of lines) {
        const event = parse(line);
        if (event.type === 'ERROR')
          throw new KubernetesError(event.object.code ?? 500, event.object);
        const { namespace, name } = event.object.metadata;
        const before = this.cache.get(namespace, name);
        if (this.cache.observe(event.type, event.object))
          this.listener.changed(
            event.object,
            before,
            this.cache.get(namespace, name),
          );
      }
    } catch (error) {
      if (!this.#cut?.signal.aborted) throw error;
      // The position is still good, so the next connection brings what was missed, with no list.
      stalled?.();
    } finally {
      clearTimeout(timer);
      this.#cut = undefined;
    }
  }

  #awaitEcho(): void {
    if (this.#echoTimer || !this.cache.isAhead || this.#stopped.signal.aborted)
      return;
    const { position } = this.cache;
    this.#echoTimer = setTimeout(() => {
      this.#echoTimer = undefined;
      if (this.cache.position === position) this.#cut?.abort();
      this.#awaitEcho();
    }, this.options.timeoutMs * ECHO_GRACE).unref();
  }

  #report(failure: unknown): void {
    if (this.#stopped.signal.aborted) return;
    const stillFailing = Boolean(failure && this.#failure);
    this.#failure = failure;
    this.#hasStarted = true;
    this.#firstTry.resolve();
    if (!stillFailing) this.listener.reset(failure);
  }
}
