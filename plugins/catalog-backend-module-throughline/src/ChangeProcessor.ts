import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import type {
  CatalogProcessor,
  CatalogProcessorCache,
} from '@backstage/plugin-catalog-node';
import type { EventsService } from '@backstage/plugin-events-node';
import {
  CATALOG_TOPIC,
  getAppName,
} from '@throughline/backstage-plugin-common';
import { createHash } from 'node:crypto';

const GATHER_MS = 500;
/** Even with no news, so that the plugin knows that it would hear of some. */
const SPEAK_EVERY_MS = 60_000;
/** The plugin lists the catalog for a change of this size, whichever apps it names. */
const MOST_NAMED = 100;
const LONGEST_NAME = 253;

type Seen = { app: string; hash: string };

/** Tells the events service which apps' entities are new or edited. The catalog itself publishes only errors and conflicts. */
export class ChangeProcessor implements CatalogProcessor {
  readonly #changed = new Set<string>();
  #spokeAt = -Infinity;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly events: Pick<EventsService, 'publish'>,
    private readonly logger: LoggerService,
  ) {}

  getProcessorName(): string {
    return 'ThroughlineChangeProcessor';
  }

  async postProcessEntity(
    entity: Entity,
    _location: unknown,
    _emit: unknown,
    cache: CatalogProcessorCache,
  ): Promise<Entity> {
    // The catalog stores this with the entity, so a restart or another replica does not tell of it again.
    const before = await cache.get<Partial<Seen>>('seen');
    const now = seenIn(entity);
    if (before?.hash !== now?.hash) {
      for (const app of [before?.app, now?.app]) this.#note(app);
      await cache.set('seen', now ?? {});
    }
    if (this.#changed.size > 0 || Date.now() - this.#spokeAt >= SPEAK_EVERY_MS)
      this.#timer ??= setTimeout(() => void this.#speak(), GATHER_MS).unref();
    return entity;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #note(app: string | undefined): void {
    if (app !== undefined && this.#changed.size < MOST_NAMED)
      this.#changed.add(app.slice(0, LONGEST_NAME));
  }

  async #speak(): Promise<void> {
    const apps = [...this.#changed];
    this.#changed.clear();
    this.#timer = undefined;
    this.#spokeAt = Date.now();
    try {
      await this.events.publish({
        topic: CATALOG_TOPIC,
        eventPayload: { apps },
      });
    } catch (error) {
      // They go with the next event.
      for (const app of apps) this.#note(app);
      this.logger.debug(`Throughline was not told of changes: ${error}`);
    }
  }
}

function seenIn(entity: Entity): Seen | undefined {
  const app = getAppName(entity);
  if (app === undefined) return undefined;
  const { metadata, spec } = entity;
  const read = [metadata.annotations, metadata.tags, spec?.owner, spec?.system];
  return {
    app,
    hash: createHash('sha256').update(JSON.stringify(read)).digest('base64'),
  };
}
