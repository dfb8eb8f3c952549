/** Lets a fixed number of calls run at once for each key, in the order in which they came. */
export class Slots {
  readonly #lines = new Map<
    string,
    { running: number; waiting: Array<() => void> }
  >();

  constructor(private readonly size: number) {}

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? { running: 0, waiting: [] };
    this.#lines.set(key, line);
    if (line.running < this.size) line.running++;
    else await new Promise<void>(resolve => line.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.#lines.delete(key);
    }
  }
}
