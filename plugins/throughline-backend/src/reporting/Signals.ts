import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SignalsService } from '@backstage/plugin-signals-node';
import {
  SIGNAL_CHANNEL,
  SIGNAL_REPEAT_MS,
  type ChangeSignal,
} from '@throughline/backstage-plugin-common';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../runtime/messageOf';

/** A change is mostly the first of several, and each signal is a signed request, and a fetch by every open page. */
const GATHER_MS = { usually: 200, inBurst: 2_000 };

/** Tells open pages to look again. Anyone who is signed in can listen, so a signal names nothing. */
export class Signals {
  readonly #message: ChangeSignal = { process: randomUUID(), count: 0 };
  readonly #repeat = setInterval(() => this.#send(), SIGNAL_REPEAT_MS).unref();
  #gathering?: NodeJS.Timeout;
  #stopped = false;

  constructor(
    private readonly signals: SignalsService,
    private readonly logger: LoggerService,
    private readonly isBursting: () => boolean,
  ) {}

  changed(): void {
    if (this.#stopped) return;
    this.#gathering ??= setTimeout(
      () => {
        this.#gathering = undefined;
        this.#message.count++;
        this.#send();
      },
      this.isBursting() ? GATHER_MS.inBurst : GATHER_MS.usually,
    );
  }

  stop(): void {
    clearInterval(this.#repeat);
    clearTimeout(this.#gathering);
    this.#stopped = true;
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
