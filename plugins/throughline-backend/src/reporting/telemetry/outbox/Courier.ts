import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Message, OutboxTable } from '../../../database/OutboxTable';
import { backoff } from '../../../runtime/backoff';
import { messageOf } from '../../../runtime/messageOf';
import type { Channel } from './Channel';
import { keepClaimed } from './keepClaimed';

export interface CourierServices {
  outbox: OutboxTable;
  now(): number;
  /** How long the messages of a replica that has died stay claimed. */
  leaseMs: number;
  logger: LoggerService;
  givesWay(): boolean;
  dropped(channel: string, count: number, why: string): void;
}

/** A batch starts requests for this long. */
const BATCH_MS = 20_000;
const MAX_REST_MS = 30_000;
/** At shutdown, a request that is about to be answered may finish, so that it is not sent twice. */
const GRACE_MS = 250;

/** Takes one channel's messages from the outbox to their receiver, one batch at a time. */
export class Courier {
  readonly #stopping = new AbortController();
  #abandon?: () => void;
  #running?: Promise<void>;
  #failures = 0;
  #restUntil = 0;

  constructor(
    readonly channel: Channel<unknown>,
    private readonly services: CourierServices,
  ) {}

  get ready(): boolean {
    return (
      !this.#running &&
      !this.#stopping.signal.aborted &&
      this.services.now() >= this.#restUntil
    );
  }

  /** Sends until nothing is due, or the receiver is in trouble. Never rejects. */
  async run(): Promise<void> {
    if (!this.ready) return;
    this.#running = this.#drain();
    await this.#running;
    this.#running = undefined;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    const timer = setTimeout(() => this.#abandon?.(), GRACE_MS);
    await this.#running;
    clearTimeout(timer);
    this.channel.close?.();
  }

  async #drain(): Promise<void> {
    const { logger, now } = this.services;
    const { name } = this.channel;
    try {
      let more = true;
      while (more && !this.#stopping.signal.aborted)
        more = (await this.#sendBatch()) && !this.services.givesWay();
    } catch (error) {
      if (this.#failures++ === 0)
        logger.warn(
          `Telemetry for ${name} cannot be sent, and waits in the database: ${messageOf(error)}`,
        );
      this.#restUntil = now() + backoff(this.#failures + 2, MAX_REST_MS);
    }
  }

  /** False if that was all. */
  async #sendBatch(): Promise<boolean> {
    const { outbox, now, dropped, logger } = this.services;
    const { name, batchSize: limit } = this.channel;
    const first = now() + this.services.leaseMs;
    const messages = await outbox.claim(name, {
      limit,
      now: now(),
      until: first,
    });
    if (messages.length === 0) return false;

    const open = new Set(messages.map(({ id }) => id));
    const stopKeeping = keepClaimed(this.services, [...open], first);
    const take = (some: Array<Message<unknown>>) =>
      some.map(({ id }) => id).filter(id => open.delete(id));
    const finished: number[] = [];
    const postponed: Array<{ ids: number[]; dueAt: number }> = [];
    const abandoned = new Promise<void>(resolve => (this.#abandon = resolve));
    try {
      if (this.#stopping.signal.aborted) return false;
      const sending = this.channel.send({
        messages,
        signal: AbortSignal.any([
          this.#stopping.signal,
          AbortSignal.timeout(BATCH_MS),
        ]),
        done: some => finished.push(...take(some)),
        drop: (some, why) => {
          finished.push(...take(some));
          dropped(name, some.length, why);
        },
        postpone: (some, delayMs) =>
          postponed.push({
            ids: take(some),
            dueAt: now() + Math.ceil(delayMs),
          }),
      });
      await Promise.race([sending, abandoned]);
    } finally {
      const untouched = take(messages);
      const until = await stopKeeping();
      await outbox.remove(finished);
      for (const { ids, dueAt } of postponed)
        await outbox.postpone(ids, until, dueAt);
      await outbox.release(untouched, until);
    }
    if (this.#failures > 0 && finished.length > 0) {
      this.#failures = 0;
      logger.info(`Telemetry for ${name} is being sent again.`);
    }
    return messages.length === limit || finished.length < messages.length;
  }
}
