import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import { CATALOG_TOPIC } from '@throughline/backstage-plugin-common';
import { z } from 'zod';
import type { DutyTable } from '../../database/DutyTable';
import type { Clock } from '../../runtime/Clock';
import { messageOf } from '../../runtime/messageOf';
import type { CatalogApps } from './CatalogApps';

/** The module speaks each minute while the catalog processes entities. After this silence it counts as absent. */
const SILENCE_MS = 5 * 60_000;
/** For a change whose event was lost, and which leaves the tally as it was. */
const LISTED_AT_LEAST_EVERY_MS = 10 * 60_000;
/** An event comes before the catalog shows the change: about a second before, or much more if the catalog is busy. */
const SHOWN_AFTER_MS = { usually: 2_000, atMost: 2 * 60_000 };
/** More apps than this in one go are left to the next poll's listing. */
const MOST_ASKED_FOR = 20;

const newsSchema = z.object({ apps: z.array(z.string().max(253)) });

type Moment = 'catalog-heard' | 'catalog-changed';

/**
 * Decides when the catalog is asked, and for what. Our catalog module tells of additions and edits. The catalog tells
 * nobody of a deletion, so each poll compares a tally. Without the module, each poll lists.
 */
export class CatalogWatcher {
  readonly #moments = new Map<Moment, number>();
  readonly #named = new Set<string>();
  #listed?: { at: number; tally?: string };
  #timer?: NodeJS.Timeout;
  #stopped = false;

  constructor(
    private readonly services: {
      apps: Pick<CatalogApps, 'refresh' | 'refreshOne' | 'recheck' | 'tally'>;
      duties: Pick<DutyTable, 'take' | 'takenAt'>;
      clock: Clock;
      logger: LoggerService;
    },
  ) {}

  subscribe(events: EventsService): Promise<void> {
    return events.subscribe({
      id: 'catalog-changes',
      topics: [CATALOG_TOPIC],
      onEvent: ({ eventPayload }) => this.hear(eventPayload),
    });
  }

  /** An event only says whom to ask about. What is stored comes from the catalog. */
  async hear(payload: unknown): Promise<void> {
    const { data: news } = newsSchema.safeParse(payload);
    if (!news || this.#stopped) return;
    if (news.apps.length > 0) {
      for (const name of news.apps)
        if (this.#named.size <= MOST_ASKED_FOR) this.#named.add(name);
      this.#timer ??= setTimeout(
        () => void this.#askForNamed(),
        SHOWN_AFTER_MS.usually,
      );
      await this.#note('catalog-changed');
    }
    await this.#note('catalog-heard');
  }

  async poll(): Promise<void> {
    const { apps, clock } = this.services;
    const at = clock.now();
    const isHeard = at - (await this.#timeOf('catalog-heard')) < SILENCE_MS;
    // Before the listing, so that a change between the two is found by the next poll.
    const tally = isHeard
      ? await apps.tally().catch(() => undefined)
      : undefined;
    const listed = this.#listed;
    if (
      tally !== undefined &&
      tally === listed?.tally &&
      at - listed.at < LISTED_AT_LEAST_EVERY_MS &&
      listed.at - (await this.#timeOf('catalog-changed')) >
        SHOWN_AFTER_MS.atMost
    )
      return apps.recheck(MOST_ASKED_FOR);
    await apps.refresh();
    this.#listed = { at, tally };
    return undefined;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  async #askForNamed(): Promise<void> {
    const names = [...this.#named];
    this.#named.clear();
    this.#timer = undefined;
    if (names.length > MOST_ASKED_FOR) return;
    try {
      for (const name of names)
        if (!this.#stopped) await this.services.apps.refreshOne(name);
    } catch (error) {
      this.services.logger.warn(
        `A change in the catalog is left to the next poll: ${messageOf(error)}`,
      );
    }
  }

  /** One replica gets an event, and another may take the next poll. */
  async #note(moment: Moment): Promise<void> {
    const now = this.services.clock.now();
    this.#moments.set(moment, now);
    await this.services.duties.take(moment, now, 0);
  }

  async #timeOf(moment: Moment): Promise<number> {
    return Math.max(
      this.#moments.get(moment) ?? -Infinity,
      (await this.services.duties.takenAt(moment)) ?? -Infinity,
    );
  }
}
