import { eventWebhookSettings } from './eventWebhookSettings';
import { flag } from './fields';
import { gitReportSettings } from './gitReportSettings';
import { ticketSettings } from './ticketSettings';

/** The keys that say who hears of releases and rollouts, and in what words. */
export const reportingFields = {
  notifications: flag
    .default(true)
    .describe(
      "Notifies an app's owner when a rollout fails, a stage stays degraded or its source breaks, or a canary waits for a person, and the approvers when a release waits for them. It needs Backstage's notifications plugin.",
    ),
  gitReports: gitReportSettings,
  eventWebhooks: eventWebhookSettings,
  tickets: ticketSettings,
};
