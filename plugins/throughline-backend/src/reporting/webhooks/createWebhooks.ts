import type { LoggerService } from '@backstage/backend-plugin-api';
import { matchesType } from '../../config/eventWebhookSettings';
import type { Settings } from '../../config/settings';
import type { Store } from '../../database/Store';
import { inPortal, type BodyLinks } from '../../gitHosts/markdown';
import type { Clock } from '../../runtime/Clock';
import { rolloutEvents } from '../telemetry/events/rolloutEvents';
import { transitionsOf } from '../telemetry/transitions';
import { approvalEvent, toCloudEvent, type CloudEvent } from './cloudEvents';
import { WebhookChannel } from './WebhookChannel';

export interface WebhookServices {
  store: Store;
  settings: Pick<Settings, 'eventWebhooks'>;
  links: BodyLinks;
  clock: Clock;
  logger: LoggerService;
}

const SOURCE = '/throughline';

/** Has the store keep each event, with its cause, for the webhooks that want it. With none, it listens to nothing. */
export function createWebhooks(services: WebhookServices): WebhookChannel[] {
  const { store, settings, links, clock } = services;
  const receivers = settings.eventWebhooks.map(webhook => ({
    types: webhook.types,
    channel: new WebhookChannel(webhook, services),
  }));
  if (receivers.length === 0) return [];

  const source = inPortal(links.portalUrl, SOURCE) ?? SOURCE;
  const post = (transaction: Store, events: Array<CloudEvent['data']>) =>
    transaction.outbox.add(
      events
        .map(data => toCloudEvent(data, source))
        .flatMap(payload =>
          receivers
            .filter(({ types }) =>
              types.some(pattern => matchesType(pattern, payload.type)),
            )
            .map(({ channel }) => ({ channel: channel.name, payload })),
        ),
      clock.now(),
    );
  store.onRolloutChange((change, transaction) => {
    const transitions = transitionsOf(change.before, change.after);
    return post(
      transaction,
      rolloutEvents(change, transitions, links.traceUrl),
    );
  });
  store.onWaitForPerson(async (wait, transaction) => {
    if (wait.kind === 'approval')
      await post(transaction, [approvalEvent(wait, clock.now())]);
  });
  return receivers.map(({ channel }) => channel);
}
