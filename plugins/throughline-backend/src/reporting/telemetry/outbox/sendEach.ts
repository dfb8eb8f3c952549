import { backoff } from '../../../runtime/backoff';
import { messageOf } from '../../../runtime/messageOf';
import { withDeadline } from '../../../runtime/withDeadline';
import type { Batch } from './Channel';

const DEADLINE_MS = 10_000;
/** An attempt that fails may still have reached some of its receivers. */
const MAX_ATTEMPTS = 10;

/** Sends a batch one message after another, and stops at the first that fails. */
export async function sendEach<T>(
  batch: Batch<T>,
  what: string,
  send: (payload: T) => Promise<void>,
): Promise<void> {
  for (const message of batch.messages) {
    if (batch.signal.aborted) return;
    try {
      await withDeadline(what, DEADLINE_MS, send(message.payload));
      batch.done([message]);
    } catch (error) {
      if (message.attempts + 1 >= MAX_ATTEMPTS)
        batch.drop([message], messageOf(error));
      else batch.postpone([message], backoff(message.attempts + 4, 300_000));
      throw error;
    }
  }
}
