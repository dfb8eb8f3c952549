import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Message } from '../../../database/OutboxTable';
import type { ApiClient } from '../../../kubernetes/ApiClient';
import {
  hasCode,
  isInTerminatingNamespace,
  isRefusal,
} from '../../../model/errors/KubernetesError';
import { pathOf } from '../../../model/objects';
import { backoff } from '../../../runtime/backoff';
import type { Batch, Channel } from '../outbox/Channel';
import { kubernetesEvent } from './kubernetesEvent';
import type { RolloutEvent } from './rolloutEvents';

/** About ten minutes. */
const ATTEMPTS_FOR_NAMESPACE = 10;
const SIDE_BY_SIDE = 4;

/** Creates Events in one cluster. */
export class KubernetesChannel implements Channel<RolloutEvent> {
  readonly name: string;
  readonly batchSize = 64;
  #toldOfRight = false;

  constructor(
    private readonly cluster: string,
    private readonly client: () => Pick<ApiClient, 'text'>,
    private readonly logger: LoggerService,
  ) {
    this.name = `kubernetes/${cluster}`;
  }

  async send(batch: Batch<RolloutEvent>): Promise<void> {
    const queue = [...batch.messages];
    const errors: unknown[] = [];
    const work = async () => {
      while (errors.length === 0 && !batch.signal.aborted) {
        const message = queue.shift();
        if (!message) return;
        await this.#create(message, batch).catch(error => {
          // A webhook may fail for one namespace alone.
          batch.postpone([message], backoff(message.attempts + 4, 300_000));
          errors.push(error);
        });
      }
    };
    await Promise.all(Array.from({ length: SIDE_BY_SIDE }, work));
    if (errors.length > 0) throw errors[0];
  }

  async #create(
    message: Message<RolloutEvent>,
    batch: Batch<RolloutEvent>,
  ): Promise<void> {
    const { payload, attempts } = message;
    try {
      await this.client().text({
        method: 'POST',
        path: pathOf('Event', payload.namespace),
        body: kubernetesEvent(payload),
      });
    } catch (error) {
      if (hasCode(error, 404)) {
        // The rollout itself may be about to create the namespace. If nothing does, its reason says so.
        if (attempts < ATTEMPTS_FOR_NAMESPACE)
          return batch.postpone([message], backoff(attempts + 4, 300_000));
      } else if (hasCode(error, 403)) {
        if (!isInTerminatingNamespace(error)) this.#tellOfRight(error.message);
      } else if (isRefusal(error)) {
        return batch.drop([message], error.message);
      } else if (!hasCode(error, 409)) {
        throw error;
      }
    }
    return batch.done([message]);
  }

  #tellOfRight(refusal: string): void {
    if (this.#toldOfRight) return;
    this.#toldOfRight = true;
    this.logger.warn(
      `Cluster ${this.cluster} refuses Throughline's Events, which affects no rollout: ${refusal}. ` +
        'Grant "create" on "events", or set throughline.telemetry.kubernetesEvents to false.',
    );
  }
}
