import { setTimeout as sleep } from 'node:timers/promises';
import { statusCodeOf } from '../backend/Backend';

const RETRY_MS = 500;

/** The time that a step has for what the portal does in the background. */
export class Patience {
  readonly #deadline: number;

  constructor(
    seconds: number,
    private readonly signal?: AbortSignal,
  ) {
    this.#deadline = Date.now() + seconds * 1000;
  }

  /** Waits for the next try, or gives false if the time is up. */
  async pause(): Promise<boolean> {
    const { signal } = this;
    return Date.now() < this.#deadline && sleep(RETRY_MS, true, { signal });
  }

  /** Asks again after a server's error or a lost answer, so the call must be safe to repeat. */
  async persist<Reply>(call: () => Promise<Reply>): Promise<Reply> {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        const mayPass = (statusCodeOf(error) ?? 500) >= 500;
        if (!mayPass || !(await this.pause())) throw error;
      }
    }
  }
}
