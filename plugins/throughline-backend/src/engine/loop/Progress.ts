export interface Pulse {
  /** Why the loop makes no progress, naming no app. Empty while it does. */
  stalls: string[];
  oldestTurnMs: number;
  /** Those whose turns have ended in nothing but errors for as long as a stall takes. */
  failingStages: number;
}

/** Notices a loop that has stopped. It asks nothing, so it can answer while the database does not. */
export class Progress {
  readonly #turns = new Map<string, number>();
  readonly #failingSince = new Map<string, number>();
  #databaseAt: number;
  #loopAt: number;
  #turnBeganAt = 0;

  constructor(
    private readonly stalledAfterMs: number,
    private readonly now: () => number,
  ) {
    this.#databaseAt = now();
    this.#loopAt = now();
  }

  /** The database has answered. `loopAt`: when the loop last ran, on any replica. */
  beat(loopAt = 0): void {
    this.#databaseAt = this.now();
    this.#loopAt = Math.max(this.#loopAt, loopAt);
  }

  async during<T>(key: string, turn: () => Promise<T>): Promise<T> {
    this.#turnBeganAt = this.now();
    this.#turns.set(key, this.#turnBeganAt);
    try {
      const result = await turn();
      this.#failingSince.delete(key);
      return result;
    } catch (error) {
      if (!this.#failingSince.has(key)) this.#failingSince.set(key, this.now());
      throw error;
    } finally {
      this.#turns.delete(key);
    }
  }

  /** `queuedAt`: since when the stage that has waited longest for a worker has. */
  pulse(queuedAt?: number): Pulse {
    const now = this.now();
    const isOverdue = (since: number) => now - since > this.stalledAfterMs;
    const seconds = (since: number) => `${Math.round((now - since) / 1000)} s`;
    const [oldestTurnAt = now] = this.#turns.values();
    const stalls: string[] = [];
    if (isOverdue(this.#databaseAt))
      stalls.push(
        `The database has not answered for ${seconds(this.#databaseAt)}. Check that it is up.`,
      );
    else if (isOverdue(this.#loopAt))
      stalls.push(
        `No replica has run the loop for ${seconds(this.#loopAt)}. Start one with throughline.loop.enabled.`,
      );
    if (isOverdue(oldestTurnAt))
      stalls.push(
        `A stage's turn has lasted ${seconds(oldestTurnAt)}. Restart this replica, and another takes the stage.`,
      );
    // A long queue that moves is only a burst.
    else if (
      queuedAt !== undefined &&
      isOverdue(Math.max(queuedAt, this.#turnBeganAt))
    )
      stalls.push(
        `Stages have waited ${seconds(queuedAt)} for a turn, and none has begun. Restart this replica.`,
      );
    return {
      stalls,
      oldestTurnMs: now - oldestTurnAt,
      failingStages: [...this.#failingSince.values()].filter(isOverdue).length,
    };
  }
}
