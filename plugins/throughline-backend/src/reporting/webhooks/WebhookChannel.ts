import type { LoggerService } from '@backstage/backend-plugin-api';
import { proxiedFetch } from '@throughline/backstage-plugin-node';
import { Webhook } from 'standardwebhooks';
import type { EventWebhook } from '../../config/eventWebhookSettings';
import type { Message } from '../../database/OutboxTable';
import { backoff } from '../../runtime/backoff';
import type { Clock } from '../../runtime/Clock';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import type { CloudEvent } from './cloudEvents';

const DEADLINE_MS = 15_000;
const LONGEST_BACKOFF_MS = 600_000;
const LONGEST_WAIT_MS = 3_600_000;
/** About half an hour, in which a wrong key or route may be corrected. */
const MOST_REFUSALS = 12;
/** Attempts during an outage count too, and a receiver that is coming back may refuse at first. */
const AFTER_OUTAGE_MS = 1_800_000;

/** Posts signed events to one of the operator's webhooks. Its URL may hold a token, so no message quotes it. */
export class WebhookChannel implements Channel<CloudEvent> {
  readonly name: string;
  readonly batchSize = 50;
  readonly #url: string;
  readonly #signers: Webhook[];
  #quietUntil = 0;
  /** When the receiver was last down. What came before this process is not known. */
  #downAt: number;
  readonly #logged = new Set<number>();

  constructor(
    { name, url, secrets }: EventWebhook,
    private readonly services: { clock: Clock; logger: LoggerService },
  ) {
    this.name = `webhook:${name}`;
    this.#url = url;
    this.#downAt = services.clock.now();
    this.#signers = secrets.map(secret => new Webhook(secret));
  }

  async send(batch: Batch<CloudEvent>): Promise<void> {
    const { clock } = this.services;
    if (clock.now() < this.#quietUntil)
      throw new Error('it has asked for a pause');
    for (const message of batch.messages) {
      if (batch.signal.aborted) return;
      const reply = await this.#post(message.payload).catch(error => {
        this.#downAt = clock.now();
        retry(batch, message);
        throw new Error(describeSilence(error));
      });
      const { ok, status, headers } = reply;
      if (ok) batch.done([message]);
      else if (status >= 500 || status === 408 || status === 429) {
        const now = clock.now();
        const wait = waitOf(headers.get('retry-after'), now);
        this.#downAt = now;
        this.#quietUntil = now + wait;
        // Other replicas know of the pause only from the event's due time.
        retry(batch, message, wait);
        throw new Error(`it answered ${status}`);
      } else this.#refused(batch, message, status);
    }
  }

  /** The receiver is up, and may take the other events. */
  #refused(
    batch: Batch<CloudEvent>,
    message: Message<CloudEvent>,
    status: number,
  ): void {
    const fix =
      status < 400
        ? 'Redirects are not followed: give throughline.eventWebhooks the final URL'
        : 'Check its URL and its secrets in throughline.eventWebhooks';
    if (!this.#logged.has(status))
      this.services.logger.warn(
        `The receiver ${this.name} refused an event with ${status}. ${fix}.`,
      );
    this.#logged.add(status);
    const isHopeless =
      message.attempts + 1 >= MOST_REFUSALS &&
      this.services.clock.now() - this.#downAt >= AFTER_OUTAGE_MS;
    if (status === 410 || isHopeless)
      batch.drop([message], `it answered ${status}`);
    else retry(batch, message);
  }

  async #post(event: CloudEvent): Promise<Response> {
    const body = JSON.stringify(event);
    // The time of this attempt, since receivers refuse an old one as a replay.
    const time = new Date(this.services.clock.now());
    const reply = await proxiedFetch(this.#url, {
      method: 'POST',
      headers: {
        'content-type': 'application/cloudevents+json; charset=utf-8',
        'webhook-id': event.id,
        'webhook-timestamp': String(Math.floor(time.getTime() / 1000)),
        'webhook-signature': this.#signers
          .map(signer => signer.sign(event.id, time, body))
          .join(' '),
      },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    await reply.body?.cancel();
    return reply;
  }
}

function retry(
  batch: Batch<CloudEvent>,
  message: Message<CloudEvent>,
  atLeastMs = 0,
): void {
  const pause = backoff(message.attempts + 5, LONGEST_BACKOFF_MS);
  batch.postpone([message], Math.max(pause, atLeastMs));
}

/** `Retry-After` is a number of seconds, or a date. */
function waitOf(retryAfter: string | null, now: number): number {
  const text = retryAfter ?? '';
  const wait = /^\d+$/.test(text)
    ? Number(text) * 1000
    : Date.parse(text) - now;
  return Math.min(wait || 0, LONGEST_WAIT_MS);
}

function describeSilence(error: unknown): string {
  const { name, cause } = error as Error & { cause?: { code?: string } };
  if (name === 'TimeoutError') return 'it did not answer in time';
  return `it cannot be reached${cause?.code ? ` (${cause.code})` : ''}`;
}
