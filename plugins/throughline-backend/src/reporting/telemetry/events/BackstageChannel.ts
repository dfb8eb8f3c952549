import type { EventsService } from '@backstage/plugin-events-node';
import { context, ROOT_CONTEXT } from '@opentelemetry/api';
import type { Batch, Channel } from '../outbox/Channel';
import { sendEach } from '../outbox/sendEach';
import { EVENTS_TOPIC, type RolloutEvent } from './rolloutEvents';

/** Publishes to Backstage's events service, one event after another. */
export class BackstageChannel implements Channel<RolloutEvent> {
  readonly name = 'backstage';
  readonly batchSize = 100;

  constructor(private readonly events: EventsService) {}

  send(batch: Batch<RolloutEvent>): Promise<void> {
    return sendEach(batch, 'Publishing an event', event =>
      this.#publish(event),
    );
  }

  #publish(eventPayload: RolloutEvent): Promise<void> {
    // Subscribers run inside this call, and their tracing is not ours to suppress.
    return context.with(ROOT_CONTEXT, () =>
      this.events.publish({ topic: EVENTS_TOPIC, eventPayload }),
    );
  }
}
