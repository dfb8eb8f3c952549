import { NotFoundError } from '@backstage/errors';
import type {
  NotificationSendOptions,
  NotificationService,
} from '@backstage/plugin-notifications-node';
import type { Store } from '../../database/Store';
import type { Changes } from '../../engine/changes/Changes';
import { sidesInStage, sidesOfRollout } from '../../engine/changes/sides';
import { backoff } from '../../runtime/backoff';
import type { Clock } from '../../runtime/Clock';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';
import type { Batch, Channel } from '../telemetry/outbox/Channel';
import { describeChanges } from './describeChanges';
import { inert } from './inert';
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
/** Backstage's Slack module holds a call until its next minute has begun, and posts again for each call that is repeated. */
const DEADLINE_MS = 240_000;
const MAX_ATTEMPTS = 10;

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

  async send(batch: Batch<Notice>): Promise<void> {
    for (const message of batch.messages) {
      if (batch.signal.aborted) return;
      try {
        const sending = this.#deliver(message.payload);
        await withDeadline('Sending a notification', DEADLINE_MS, sending);
        batch.done([message]);
      } catch (error) {
        if (message.attempts + 1 >= MAX_ATTEMPTS)
          batch.drop([message], messageOf(error));
        else batch.postpone([message], backoff(message.attempts + 4, 300_000));
        throw error;
      }
    }
  }

  async #deliver(notice: Notice): Promise<void> {
    const { payload, ...rest } = await this.#withCommits(notice);
    const title = inert(payload.title);
    const description = payload.description && inert(payload.description);
    await this.notifications
      .send({ ...rest, payload: { ...payload, title, description } })
      .catch(error => {
        // The portal has no notifications plugin. The service gives the status only as text.
        if (!messageOf(error).endsWith('status 404')) throw error;
      });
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
