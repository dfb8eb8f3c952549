/** Acts on a key at once, then pauses. All that is asked during a pause is done once, at its end. */
export class Throttle {
  readonly #pauses = new Map<
    string,
    { timer: NodeJS.Timeout; asked: boolean }
  >();
  #stopped = false;

  constructor(
    private readonly act: (key: string) => void,
    private readonly pauseMs: number,
  ) {}

  ask(key: string): void {
    if (this.#stopped) return;
    const pause = this.#pauses.get(key);
    if (pause) {
      pause.asked = true;
      return;
    }
    const timer = setTimeout(() => {
      const asked = this.#pauses.get(key)?.asked;
      this.#pauses.delete(key);
      if (asked) this.ask(key);
    }, this.pauseMs);
    this.#pauses.set(key, { timer, asked: false });
    this.act(key);
  }

  isPausing(key: string): boolean {
    return this.#pauses.has(key);
  }

  stop(): void {
    this.#stopped = true;
    for (const { timer } of this.#pauses.values()) clearTimeout(timer);
    this.#pauses.clear();
  }
}
