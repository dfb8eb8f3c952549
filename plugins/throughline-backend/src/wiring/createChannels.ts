import type { NotificationService } from '@backstage/plugin-notifications-node';
import type { Settings } from '../config/settings';
import type { Changes } from '../engine/changes/Changes';
import type { EngineServices } from '../engine/EngineServices';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { BodyLinks } from '../gitHosts/markdown';
import { NotificationChannel } from '../reporting/notifications/NotificationChannel';
import type { Channel } from '../reporting/telemetry/outbox/Channel';

export interface ChannelServices extends Pick<
  EngineServices,
  'store' | 'pipelines' | 'clock' | 'logger'
> {
  settings: Settings;
  notifications: NotificationService;
  gitHosts: GitHosts;
  changes: Changes;
  links: BodyLinks;
}

/** The receivers that the operator has turned on, and that fill the outbox themselves. */
export function createChannels({
  settings,
  notifications,
  store,
  clock,
  changes,
}: ChannelServices): {
  notifier?: NotificationChannel;
  channels: Array<Channel<unknown>>;
} {
  const notifier = settings.notifications
    ? new NotificationChannel(notifications, store, clock, changes)
    : undefined;
  return { notifier, channels: notifier ? [notifier] : [] };
}
