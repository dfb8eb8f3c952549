import type { NotificationService } from '@backstage/plugin-notifications-node';
import type { Settings } from '../config/settings';
import type { Changes } from '../engine/changes/Changes';
import type { EngineServices } from '../engine/EngineServices';
import type { GitHosts } from '../gitHosts/GitHosts';
import type { BodyLinks } from '../gitHosts/markdown';
import { createGitReports } from '../reporting/gitReports/createGitReports';
import { NotificationChannel } from '../reporting/notifications/NotificationChannel';
import type { Channel } from '../reporting/telemetry/outbox/Channel';
import { createWebhooks } from '../reporting/webhooks/createWebhooks';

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
export function createChannels(services: ChannelServices): {
  notifier?: NotificationChannel;
  channels: Array<Channel<unknown>>;
} {
  const { settings, notifications, store, clock, changes } = services;
  const notifier = settings.notifications
    ? new NotificationChannel(notifications, store, clock, changes)
    : undefined;
  return {
    notifier,
    channels: [
      ...(notifier ? [notifier] : []),
      ...createGitReports(services),
      ...createWebhooks(services),
    ],
  };
}
