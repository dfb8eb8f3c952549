import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import type { Problem } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import { isError } from '../../engine/rendering/stageProblems';
import { appPath } from '../../model/appPath';
import type { App } from '../../model/apps';
import type { Following } from '../../model/following/types';
import type { Clock } from '../../runtime/Clock';
import { digest } from '../../runtime/digest';
import { oneLine } from '../../runtime/oneLine';

/** A new app's first image is often pushed some minutes after its files. */
const GRACE_MS = 20 * 60_000;

export interface SaveServices {
  store: Store;
  settings: { notifications: boolean };
  clock: Clock;
}

/** Stores a look's outcome over what it `read`, with a notice to the owner of an error that has lasted. False if another look came first. */
export async function saveFollowing(
  { store, settings, clock }: SaveServices,
  app: App,
  read: { state?: Following; revision: number },
  next: Following,
): Promise<boolean> {
  const now = clock.now();
  const error = Object.values(next.tracks)
    .flatMap(({ problem }) => problem ?? [])
    .find(isError);
  const trouble = error && (read.state?.trouble ?? { since: now });
  const isDue =
    settings.notifications &&
    trouble &&
    !trouble.told &&
    now >= trouble.since + GRACE_MS &&
    // Broken files have a notice of their own.
    !app.source.problems.some(isError);
  const payload = isDue && noticeOf(app, error, trouble.since);
  if (!payload) {
    const state = { ...next, ...(trouble && { trouble }) };
    return (
      digest(state) === digest(read.state ?? null) ||
      store.following.save(app.name, read.revision, state)
    );
  }
  return store.transaction(async ({ following, outbox }) => {
    const isOurs = await following.save(app.name, read.revision, {
      ...next,
      trouble: { ...trouble, told: true },
    });
    if (isOurs) await outbox.add([{ channel: 'notifications', payload }], now);
    return isOurs;
  });
}

function noticeOf(
  app: App,
  { message, fix }: Problem,
  since: number,
): NotificationSendOptions | undefined {
  const { name, entity } = app;
  if (!entity.owner) return undefined;
  return {
    recipients: { type: 'entity', entityRef: entity.owner },
    payload: {
      title: `${name}: new tags are not released`,
      description: oneLine(`${message} ${fix}`),
      link: appPath(app),
      severity: 'high',
      topic: 'throughline',
      scope: `following:${name}:${since}`,
    },
  };
}
