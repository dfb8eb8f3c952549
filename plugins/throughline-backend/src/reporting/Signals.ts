import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SignalsService } from '@backstage/plugin-signals-node';
import {
  SIGNAL_CHANNEL,
  SIGNAL_REPEAT_MS,
  type ChangeSignal,
} from '@throughline/backstage-plugin-common';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../runtime/messageOf';
import { Throttle } from '../runtime/Throttle';

const PAUSE_MS = 200;

/** Tells open pages to look again. Anyone who is signed in can listen, so a signal names nothing. */
export class Signals {
  readonly #message: ChangeSignal = { process: randomUUID(), count: 0 };
  readonly #repeat = setInterval(() => this.#send(), SIGNAL_REPEAT_MS).unref();
  readonly #throttle = new Throttle(() => {
    this.#message.count++;
    this.#send();
  }, PAUSE_MS);

  constructor(
    private readonly signals: SignalsService,
    private readonly logger: LoggerService,
  ) {}

  changed(): void {
    this.#throttle.ask(SIGNAL_CHANNEL);
  }

  stop(): void {
    clearInterval(this.#repeat);
    this.#throttle.stop();
  }

  #send(): void {
    this.signals
      .publish({
        recipients: { type: 'broadcast' },
        channel: SIGNAL_CHANNEL,
        message: { ...this.#message },
      })
      .catch(error =>
        this.logger.debug(`A signal was not sent: ${messageOf(error)}`),
      );
  }
}
