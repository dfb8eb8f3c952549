import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import { once, type EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { backoff } from '../runtime/backoff';
import { messageOf } from '../runtime/messageOf';
import { isPostgres } from './engine';
import type { BusyStage } from './StageTable';

const CHANNEL = 'throughline';
/** PostgreSQL takes less than 8,000 bytes in one notification. */
const BATCH_BYTES = 7_000;

/** During an upgrade two versions hear each other: add topics and optional fields only. */
interface News {
  /** It has work. */
  stage: BusyStage;
  /** It has none any more. */
  rested: BusyStage;
  /** The entity or source of the app with this name has changed. */
  app: string;
  /** A rollout of the app with this name has ended. */
  ended: string;
  /** A webhook has named the repo with this key. */
  repo: string;
}

type Listeners = { [T in keyof News]?: Array<(value: News[T]) => void> };

/** As much of the driver's connection as is used. */
interface Connection extends EventEmitter {
  query(sql: string): Promise<unknown>;
  end(): Promise<void>;
}

/** Tells the other replicas what has just been stored, by LISTEN and NOTIFY. News can be lost, so it may only hasten. */
export class Peers {
  readonly #self = randomUUID();
  readonly #listeners: Listeners = {};
  readonly #stopped = new AbortController();
  readonly #unsent = new Set<string>();
  #listening?: Promise<void>;

  constructor(
    private readonly knex: Knex,
    private readonly logger: LoggerService,
  ) {}

  start(): void {
    if (isPostgres(this.knex)) this.#listening = this.#keepListening();
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all([this.#flush(), this.#listening]);
  }

  hear<T extends keyof News>(
    topic: T,
    listener: (value: News[T]) => void,
  ): void {
    const listeners: NonNullable<Listeners[T]> = (this.#listeners[topic] ??=
      []);
    listeners.push(listener);
  }

  tell<T extends keyof News>(topic: T, value: News[T]): void {
    if (!isPostgres(this.knex)) return;
    if (this.#unsent.size === 0) setImmediate(() => void this.#flush());
    this.#unsent.add(JSON.stringify([topic, value]));
  }

  async #flush(): Promise<void> {
    const batches: string[][] = [];
    let room = 0;
    for (const item of this.#unsent) {
      const size = Buffer.byteLength(item) + 1;
      if (size > BATCH_BYTES) continue;
      if (size > room) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches[batches.length - 1].push(item);
      room -= size;
    }
    this.#unsent.clear();
    try {
      for (const batch of batches)
        await this.knex.raw('select pg_notify(?, ?)', [
          CHANNEL,
          `{"from":"${this.#self}","news":[${batch.join()}]}`,
        ]);
    } catch (error) {
      this.logger.debug(
        `The other replicas were not told: ${messageOf(error)}`,
      );
    }
  }

  async #keepListening(): Promise<void> {
    const { signal } = this.#stopped;
    for (let failures = 1; !signal.aborted; failures++) {
      let connection: Connection | undefined;
      try {
        // Outside the pool, which would otherwise be one short for good.
        connection =
          (await this.knex.client.acquireRawConnection()) as Connection;
        connection.on('notification', ({ payload }: { payload: string }) =>
          this.#receive(payload),
        );
        await connection.query(`listen ${CHANNEL}`);
        failures = 1;
        await once(connection, 'end', { signal });
      } catch (error) {
        if (failures === 1 && !signal.aborted)
          this.logger.warn(
            `Other replicas cannot be heard, so their work is found by polling: ${messageOf(error)}`,
          );
      }
      connection?.end().catch(() => {});
      await sleep(backoff(failures, 5_000), undefined, { signal }).catch(
        () => {},
      );
    }
  }

  #receive(payload: string): void {
    try {
      const { from, news } = JSON.parse(payload) as {
        from: string;
        news: Array<[keyof News, News[keyof News]]>;
      };
      if (from !== this.#self)
        for (const [topic, value] of news) this.#pass(topic, value);
    } catch (error) {
      this.logger.warn(
        `News from another replica was dropped: ${messageOf(error)}`,
      );
    }
  }

  #pass<T extends keyof News>(topic: T, value: News[T]): void {
    for (const listener of this.#listeners[topic] ?? []) listener(value);
  }
}
