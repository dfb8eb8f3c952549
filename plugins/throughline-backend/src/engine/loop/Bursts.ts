/** So many stages having work within this time are a burst. */
const BURST = { stages: 10, withinMs: 3_000 };
const PROGRESS_WAITS_MS = {
  usually: 300,
  inBurst: 3_000,
  forEachStage: 15,
  atMost: 15_000,
};

/** Notices when the loop has a great deal to do, so that what can wait does. */
export class Bursts {
  /** The stages that have last had work, the earliest first. */
  readonly #recent = new Map<string, number>();

  constructor(private readonly now: () => number) {}

  /** A stage has something to do, now or soon. */
  note(key: string): void {
    this.#recent.delete(key);
    this.#recent.set(key, this.now());
    const [earliest] = this.#recent.keys();
    if (this.#recent.size > BURST.stages) this.#recent.delete(earliest);
  }

  isBursting(): boolean {
    const [earliestAt] = this.#recent.values();
    return (
      this.#recent.size === BURST.stages &&
      this.now() - earliestAt < BURST.withinMs
    );
  }

  /** How long an event that only shows progress waits for others to share its turn. */
  progressWaitMs(busyStages: number): number {
    const { usually, inBurst, forEachStage, atMost } = PROGRESS_WAITS_MS;
    return this.isBursting()
      ? Math.min(Math.max(inBurst, busyStages * forEachStage), atMost)
      : usually;
  }
}
