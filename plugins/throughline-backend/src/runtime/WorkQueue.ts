import { backoff } from './backoff';

/** With neither field, the key rests until it is added again. */
export interface WorkResult {
  /** Run again at this time at the latest. */
  wakeAt?: number;
  /** Something failed that may work later: run again after a pause that grows. */
  retry?: boolean;
}

export interface WorkQueueOptions<T> {
  keyOf(item: T): string;
  /** Each lane has its own workers, so that a slow cluster or host holds up no other. */
  laneOf(item: T): string;
  workersPerLane: number;
  run(item: T, lane: string): Promise<WorkResult>;
  onError(item: T, error: unknown): void;
}

interface Entry<T> {
  item: T;
  status: 'resting' | 'queued' | 'running' | 'runAgain';
  failures: number;
  queuedAt?: number;
  /** When it must run again, if nothing adds it before. */
  dueAt?: number;
  timer?: NodeJS.Timeout;
}

interface Lane<T> {
  name: string;
  queued: Set<Entry<T>>;
  running: number;
}

const LONGEST_BACKOFF_MS = 30_000;
// A longer timer would overflow and fire at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs each key once at a time. Adds while it waits are merged, and an add while it runs makes it run once more. */
export class WorkQueue<T> {
  readonly #entries = new Map<string, Entry<T>>();
  readonly #lanes = new Map<string, Lane<T>>();
  readonly #running = new Set<Promise<void>>();
  #stopped = false;

  constructor(private readonly options: WorkQueueOptions<T>) {}

  add(item: T): void {
    if (this.#stopped) return;
    const entry = this.#entryOf(item);
    if (entry.status === 'running') entry.status = 'runAgain';
    if (entry.status !== 'resting') return;

    clearTimeout(entry.timer);
    entry.dueAt = undefined;
    entry.status = 'queued';
    entry.queuedAt = Date.now();
    const name = this.options.laneOf(item);
    const lane = this.#lanes.get(name) ?? {
      name,
      queued: new Set(),
      running: 0,
    };
    this.#lanes.set(name, lane);
    lane.queued.add(entry);
    this.#fill(lane);
  }

  /** Adds it after the delay, unless it runs before that anyway. */
  addWithin(item: T, delayMs: number): void {
    if (this.#stopped) return;
    const entry = this.#entryOf(item);
    const dueAt = Date.now() + delayMs;
    if (entry.status === 'running') entry.dueAt ??= dueAt;
    else if (entry.status === 'resting' && dueAt < (entry.dueAt ?? Infinity))
      this.#rest(entry, dueAt);
  }

  /** What waits for a worker, and since when the oldest has. */
  backlog(): { length: number; oldestAt?: number } {
    const lanes = [...this.#lanes.values()].map(({ queued }) => queued);
    const firsts = lanes.flatMap(([first]) => first?.queuedAt ?? []);
    return {
      length: lanes.reduce((sum, { size }) => sum + size, 0),
      oldestAt: firsts.length > 0 ? Math.min(...firsts) : undefined,
    };
  }

  /** Starts nothing more, and resolves when what runs has ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const entry of this.#entries.values()) clearTimeout(entry.timer);
    await Promise.all(this.#running);
  }

  #entryOf(item: T): Entry<T> {
    const key = this.options.keyOf(item);
    const entry: Entry<T> = this.#entries.get(key) ?? {
      item,
      status: 'resting',
      failures: 0,
    };
    this.#entries.set(key, entry);
    entry.item = item;
    return entry;
  }

  #rest(entry: Entry<T>, dueAt: number): void {
    clearTimeout(entry.timer);
    entry.dueAt = dueAt;
    entry.timer = setTimeout(
      () => this.add(entry.item),
      Math.min(Math.max(dueAt - Date.now(), 0), LONGEST_TIMER_MS),
    );
  }

  #fill(lane: Lane<T>): void {
    for (const entry of lane.queued) {
      if (this.#stopped || lane.running >= this.options.workersPerLane) return;
      lane.queued.delete(entry);
      lane.running++;
      entry.status = 'running';
      const run = this.#run(entry, lane.name).finally(() => {
        this.#running.delete(run);
        // SQLite answers without any I/O, so a long queue would otherwise keep requests and watches waiting until its end.
        setImmediate(() => {
          lane.running--;
          this.#fill(lane);
        });
      });
      this.#running.add(run);
    }
  }

  async #run(entry: Entry<T>, lane: string): Promise<void> {
    const { item } = entry;
    let result: WorkResult;
    try {
      result = await this.options.run(item, lane);
    } catch (error) {
      if (!this.#stopped) this.options.onError(item, error);
      result = { retry: true };
    }

    const again = entry.status === 'runAgain';
    entry.status = 'resting';
    entry.failures = result.retry ? entry.failures + 1 : 0;
    const dueAt = Math.min(
      result.retry
        ? Date.now() + backoff(entry.failures, LONGEST_BACKOFF_MS)
        : Infinity,
      result.wakeAt ?? Infinity,
      entry.dueAt ?? Infinity,
    );
    if (again) this.add(entry.item);
    else if (dueAt === Infinity || this.#stopped)
      this.#entries.delete(this.options.keyOf(item));
    else this.#rest(entry, dueAt);
  }
}
