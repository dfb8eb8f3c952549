import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import type { Store } from '../../database/Store';
import { brokenSourceNotice, degradedNotice } from './notices';

const BATCH = 100;

type Post = (
  transaction: Store,
  notice: NotificationSendOptions | undefined,
) => Promise<void>;

/** Tells owners of stages that stay degraded, and of broken sources. A notice is stored with the mark that it was sent. */
export async function notifyOwners(
  store: Store,
  post: Post,
  now: number,
): Promise<void> {
  for (const record of await store.running.due(now, BATCH))
    await store.transaction(async transaction => {
      const app = await transaction.apps.find(record.app);
      const isOurs = await transaction.running.put({
        ...record,
        spell: { since: record.spell?.since ?? record.since, told: true },
        notifyAt: undefined,
        revision: record.revision + 1,
      });
      if (isOurs && app) await post(transaction, degradedNotice(app, record));
    });
  for (const name of await store.apps.brokenUntold(now, BATCH))
    await store.transaction(async transaction => {
      const app = await transaction.apps.markTold(name, now);
      if (app) await post(transaction, brokenSourceNotice(app, now));
    });
}
