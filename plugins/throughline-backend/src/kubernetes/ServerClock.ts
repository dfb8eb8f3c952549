/** A `Date` header has whole seconds and takes a while to arrive, so it cannot show less than this. */
const NOTICED_MS = 2_000;

/** An API server's clock, by the `Date` of its last reply. */
export class ServerClock {
  #date?: string;
  #heardAt = 0;

  hear(date: string | string[] | undefined, now: number): void {
    if (typeof date !== 'string') return;
    this.#date = date;
    this.#heardAt = now;
  }

  /** How far it is ahead of this process's. */
  get aheadMs(): number {
    const ahead = Date.parse(this.#date ?? '') + 500 - this.#heardAt;
    return Math.abs(ahead) > NOTICED_MS ? ahead : 0;
  }
}
