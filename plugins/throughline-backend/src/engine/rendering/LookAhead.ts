/**
 * Lets one piece of work start before its turn, while nothing else runs. It takes no slot, so it is stopped after a short
 * time, and whatever goes wrong in it is left for its turn to find.
 */
export class LookAhead {
  #running = 0;
  #early?: { key: string; ended: Promise<unknown> };

  constructor(private readonly mostMs: number) {}

  /** Does nothing unless all is idle. */
  offer(
    key: string,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<void>,
  ): void {
    if (this.#running > 0 || this.#early) return;
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), this.mostMs);
    const ended = work(AbortSignal.any([signal, late.signal]))
      .catch(() => undefined)
      .finally(() => {
        clearTimeout(timer);
        this.#early = undefined;
      });
    this.#early = { key, ended };
  }

  /** Runs work in its turn, once any early start under its key has ended. */
  async inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    this.#running++;
    try {
      if (this.#early?.key === key) await this.#early.ended;
      return await work();
    } finally {
      this.#running--;
    }
  }
}
