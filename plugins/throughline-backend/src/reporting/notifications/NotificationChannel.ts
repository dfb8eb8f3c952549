import { NotFoundError } from '@backstage/errors';
import type {
  NotificationSendOptions,
  NotificationService,
} from '@backstage/plugin-notifications-node';
import type { Store } from '../../database/Store';
import type { Changes } from '../../engine/changes/Changes';
import { sidesInStage, sidesOfRollout } from '../../engine/changes/sides';
import type { Clock } from '../../runtime/Clock';
import { messageOf } from '../../runtime/messageOf';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import { sendEach } from '../telemetry/outbox/sendEach';
import { describeChanges } from './describeChanges';
import {
  approvalNotice,
  canaryNotice,
  failureNotice,
  removalNotice,
  type Notice,
} from './notices';
import { notifyOwners } from './notifyOwners';

/** How long a notice waits for the Git host before it leaves without its commits. */
const COMMITS_MS = 3_000;

/** Backstage's notifications. Each is stored with its cause, so a crash neither loses nor repeats it. */
export class NotificationChannel implements Channel<Notice> {
  readonly name = 'notifications';
  readonly batchSize = 20;

  constructor(
    private readonly notifications: NotificationService,
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly changes: Changes,
  ) {
    store.onRolloutChange((change, transaction) =>
      this.#post(transaction, failureNotice(change) ?? canaryNotice(change)),
    );
    store.onWaitForPerson((wait, transaction) =>
      this.#post(
        transaction,
        wait.kind === 'approval' ? approvalNotice(wait) : removalNotice(wait),
      ),
    );
  }

  /** Stores the notices that time, and no event, has made due. */
  postDue(): Promise<void> {
    return notifyOwners(
      this.store,
      (...notice) => this.#post(...notice),
      this.clock.now(),
    );
  }

  send(batch: Batch<Notice>): Promise<void> {
    return sendEach(batch, 'Sending a notification', async notice =>
      this.notifications.send(await this.#withCommits(notice)).catch(error => {
        // The portal has no notifications plugin. The service gives the status only as text.
        if (!messageOf(error).endsWith('status 404')) throw error;
      }),
    );
  }

  async #withCommits({
    about,
    ...notice
  }: Notice): Promise<NotificationSendOptions> {
    if (!about) return notice;
    const { store, changes } = this;
    try {
      const sides = await ('rollout' in about
        ? sidesOfRollout(
            store,
            await store.rollouts.get(about.app, about.rollout),
          )
        : sidesInStage(
            store,
            about.stage,
            await store.releases.get(about.app, about.release),
          ));
      const lines = describeChanges(await changes.read(sides, COMMITS_MS));
      const description = [notice.payload.description, ...lines].join('\n');
      return { ...notice, payload: { ...notice.payload, description } };
    } catch (error) {
      // The app's history has been deleted since.
      if (error instanceof NotFoundError) return notice;
      throw error;
    }
  }

  #post(transaction: Store, payload: Notice | undefined): Promise<void> {
    return transaction.outbox.add(
      payload ? [{ channel: this.name, payload }] : [],
      this.clock.now(),
    );
  }
}
