import type { Message } from '../../../database/OutboxTable';

/** Claimed messages. One that is given no fate is offered again, in its place. */
export interface Batch<T> {
  messages: Array<Message<T>>;
  /** Once aborted, start no further request. */
  signal: AbortSignal;
  /** They have arrived, or need not. */
  done(messages: Array<Message<T>>): void;
  drop(messages: Array<Message<T>>, why: string): void;
  /** Lets the others go first. */
  postpone(messages: Array<Message<T>>, delayMs: number): void;
}

/** One receiver. Each has its own queue, so that none waits for another. */
export interface Channel<T> {
  /** Stored with its messages. */
  readonly name: string;
  readonly batchSize: number;
  /** Throws if the receiver is in trouble, and is then left alone for a while. */
  send(batch: Batch<T>): Promise<void>;
  close?(): void;
}
