import { AsyncResource } from 'node:async_hooks';
import pLimit from 'p-limit';

/** A limit on the calls that run at once for each key. A key with no calls takes no memory. */
export class Slots {
  readonly #lines = new Map<string, { limit: pLimit.Limit; calls: number }>();

  constructor(private readonly size: number) {}

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? { limit: pLimit(this.size), calls: 0 };
    this.#lines.set(key, line);
    line.calls++;
    try {
      // Unbound, a call that has waited would run in the trace of the call before it.
      return await line.limit(AsyncResource.bind(work));
    } finally {
      if (--line.calls === 0) this.#lines.delete(key);
    }
  }
}
