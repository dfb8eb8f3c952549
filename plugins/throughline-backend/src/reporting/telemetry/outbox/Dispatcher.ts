import type { LoggerService } from '@backstage/backend-plugin-api';
import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import { suppressTracing } from '@opentelemetry/core';
import type { OutboxTable } from '../../../database/OutboxTable';
import { messageOf } from '../../../runtime/messageOf';
import type { Channel } from './Channel';
import { Courier } from './Courier';

export interface DispatcherServices {
  outbox: OutboxTable;
  now(): number;
  logger: LoggerService;
  maxBacklog: number;
  leaseMs: number;
  /** Whether the loop has a great deal to do. */
  isBursting(): boolean;
  countDropped(channel: string, count: number): void;
}

/** In a burst, rollouts go first: each channel sends one batch this often. But not for so long that the outbox overflows. */
const GIVING_WAY = { lookEveryMs: 20_000, atMostMs: 240_000 };
const TRIM_EVERY_MS = 60_000;
const MAX_AGE_DAYS = 7;

/** Starts the couriers that have something to send, and keeps the outbox within its bounds. */
export class Dispatcher {
  readonly #couriers: Courier[];
  readonly #warnedAt = new Map<string, number>();
  #looking?: Promise<void>;
  #lookedAt = -Infinity;
  #trimmedAt = -Infinity;
  #calmAt: number;
  #stopped = false;

  constructor(
    channels: Array<Channel<unknown>>,
    private readonly services: DispatcherServices,
  ) {
    this.#calmAt = services.now();
    const dropped = this.#dropped.bind(this);
    const givesWay = this.#givesWay.bind(this);
    this.#couriers = channels.map(
      channel => new Courier(channel, { ...services, dropped, givesWay }),
    );
  }

  /** Returns at once. */
  tick(): void {
    const { now, logger } = this.services;
    const recently =
      this.#givesWay() &&
      Math.abs(now() - this.#lookedAt) < GIVING_WAY.lookEveryMs;
    if (this.#stopped || this.#looking || recently) return;
    this.#lookedAt = now();
    // The portal's own instrumentation would make a span of each query and export.
    this.#looking = context
      .with(suppressTracing(ROOT_CONTEXT), () => this.#look())
      .catch(error =>
        logger.warn(`The telemetry outbox cannot be read: ${messageOf(error)}`),
      )
      .finally(() => (this.#looking = undefined));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([
      this.#looking,
      ...this.#couriers.map(courier => courier.stop()),
    ]);
  }

  #givesWay(): boolean {
    const { now, isBursting } = this.services;
    if (isBursting()) return now() - this.#calmAt < GIVING_WAY.atMostMs;
    this.#calmAt = now();
    return false;
  }

  async #look(): Promise<void> {
    const { outbox, now } = this.services;
    if (now() - this.#trimmedAt >= TRIM_EVERY_MS) {
      this.#trimmedAt = now();
      await this.#trim();
    }
    const ready = this.#couriers.filter(courier => courier.ready);
    const due = await outbox.due(
      ready.map(({ channel }) => channel.name),
      now(),
    );
    for (const courier of ready)
      if (due.includes(courier.channel.name)) void courier.run();
  }

  /** Also the channels that are no longer configured. */
  async #trim(): Promise<void> {
    const { outbox, now, maxBacklog: count } = this.services;
    const since = now() - MAX_AGE_DAYS * 86_400_000;
    for (const { channel, length, oldestAt } of await outbox.backlogs()) {
      if (length <= count && oldestAt >= since) continue;
      this.#dropped(
        channel,
        await outbox.trim(channel, { count, since }),
        `it keeps the newest ${count} (throughline.telemetry.maxBacklog), for ${MAX_AGE_DAYS} days`,
      );
    }
  }

  #dropped(channel: string, count: number, why: string): void {
    const { countDropped, logger, now } = this.services;
    if (count === 0) return;
    countDropped(channel, count);
    // The counter has the total; a receiver that refuses everything must not flood the log.
    if (now() - (this.#warnedAt.get(channel) ?? -Infinity) < 10_000) return;
    this.#warnedAt.set(channel, now());
    logger.warn(`Dropped ${count} of the messages for ${channel}: ${why}.`);
  }
}
