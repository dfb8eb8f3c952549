import { hasCode } from '../model/errors/KubernetesError';
import type { FoundNamespace, NamespaceMetadata } from '../model/namespaces';
import type { LiveObject } from '../model/objects';
import type { ApiClient } from './ApiClient';
import { keptOfNamespace } from './keptFields';
import { ObjectCache } from './ObjectCache';
import { Watch } from './Watch';

const PATH = '/api/v1/namespaces';
/** Long enough for a rollout to go from claiming its namespace to rendering for it. */
const ANSWER_KEPT_MS = 2_000;

/** One cluster's Namespace objects. */
export class NamespaceObjects {
  #watch?: Watch;
  #refused = false;
  /** Oldest first. */
  readonly #answers = new Map<string, { found: FoundNamespace; at: number }>();

  constructor(
    private readonly client: ApiClient,
    private readonly watchTimeoutMs: number,
    private readonly changed: (name: string) => void,
  ) {}

  /** With no request. Undefined where there is no current watch, as with rights in some namespaces only. */
  async watched(name: string): Promise<FoundNamespace | undefined> {
    const watch = (this.#watch ??= this.#start());
    try {
      await watch.current();
    } catch {
      // `read` then meets the same trouble, or does without the right to watch.
      return undefined;
    }
    return watch.cache.ofGroup(name).at(0)?.metadata ?? 'missing';
  }

  /** From the watch, or else from an answer of a moment ago. Only with neither does it ask. */
  async known(name: string): Promise<FoundNamespace> {
    const watched = await this.watched(name);
    if (typeof watched === 'object') return watched;
    const { found, at = 0 } = this.#answers.get(name) ?? {};
    return found && Date.now() - at < ANSWER_KEPT_MS ? found : this.read(name);
  }

  async read(name: string): Promise<FoundNamespace> {
    try {
      const path = `${PATH}/${encodeURIComponent(name)}`;
      const { metadata } = await this.client.json<LiveObject>({ path });
      return this.#note(name, metadata);
    } catch (error) {
      if (hasCode(error, 404)) return 'missing';
      if (hasCode(error, 403)) return this.#note(name, 'unreadable');
      throw error;
    }
  }

  /** Undefined if it exists. */
  async create(
    name: string,
    marks: Pick<NamespaceMetadata, 'labels' | 'annotations'>,
  ): Promise<NamespaceMetadata | undefined> {
    try {
      const { metadata } = await this.client.json<LiveObject>({
        method: 'POST',
        path: PATH,
        body: { metadata: { name, ...marks } },
      });
      return this.#note(name, metadata);
    } catch (error) {
      if (hasCode(error, 409)) return undefined;
      throw error;
    }
  }

  /** Nothing if there is no watch, or no right to one. */
  watchHealth(): Array<Pick<Watch, 'broken' | 'cutOff'>> {
    const watch = this.#refused ? undefined : this.#watch;
    return watch ? [{ broken: watch.broken, cutOff: watch.cutOff }] : [];
  }

  stop(): void {
    this.#watch?.stop();
  }

  #note<T extends FoundNamespace>(name: string, found: T): T {
    const now = Date.now();
    this.#answers.delete(name);
    for (const [other, { at }] of this.#answers) {
      if (now - at < ANSWER_KEPT_MS) break;
      this.#answers.delete(other);
    }
    this.#answers.set(name, { found, at: now });
    return found;
  }

  #start(): Watch {
    return new Watch(
      this.client,
      PATH,
      {
        changed: ({ metadata }) => this.changed(metadata.name),
        reset: error => {
          if (!hasCode(error, 403)) return;
          this.#refused = true;
          this.stop();
        },
      },
      {
        timeoutMs: this.watchTimeoutMs,
        cache: new ObjectCache(
          ({ metadata }) => [metadata.name],
          keptOfNamespace,
        ),
      },
    );
  }
}
