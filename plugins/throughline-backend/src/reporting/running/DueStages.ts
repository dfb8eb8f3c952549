import { setTimeout as sleep } from 'node:timers/promises';
import type { StageKey } from '../../model/stages';

export interface Pace {
  /** Changes within this time share one look. */
  gatherMs: number;
  /** In a burst of rollouts, a stage waits this long, and then only one batch is taken for each gathering. */
  inBurstMs: number;
  batch: number;
}

const PACE: Pace = { gatherMs: 1000, inBurstMs: 30_000, batch: 20 };

interface Lane {
  /** The longest waiting first. */
  due: Map<string, { stage: StageKey; at: number }>;
  /** All of the cluster's stages are due. */
  all: boolean;
}

interface Work {
  stagesIn(cluster: string): Promise<Array<StageKey & { cluster: string }>>;
  look(stages: StageKey[]): Promise<void>;
  isBursting(): boolean;
  /** What failed is tried again. */
  onError(error: unknown): void;
}

/** The stages to look at again, in batches. Each cluster has a lane, so that one which hangs delays no other. */
export class DueStages {
  readonly #lanes = new Map<string, Lane>();
  readonly #stopped = new AbortController();

  constructor(
    private readonly work: Work,
    private readonly pace = PACE,
  ) {}

  add(cluster: string, { app, stage }: StageKey): void {
    const { due } = this.#lane(cluster);
    const key = `${app}:${stage}`;
    if (!due.has(key)) due.set(key, { stage: { app, stage }, at: Date.now() });
  }

  addAll(cluster: string): void {
    this.#lane(cluster).all = true;
  }

  stop(): void {
    this.#stopped.abort();
  }

  #lane(cluster: string): Lane {
    const known = this.#lanes.get(cluster);
    if (known) return known;
    const lane: Lane = { due: new Map(), all: false };
    this.#lanes.set(cluster, lane);
    void this.#drain(cluster, lane);
    return lane;
  }

  async #drain(cluster: string, lane: Lane): Promise<void> {
    const { signal } = this.#stopped;
    do {
      await sleep(this.pace.gatherMs, undefined, { signal, ref: false }).catch(
        () => {},
      );
      if (signal.aborted) return;
      await this.#round(cluster, lane).catch(
        error => signal.aborted || this.work.onError(error),
      );
    } while (lane.all || lane.due.size > 0);
    this.#lanes.delete(cluster);
  }

  async #round(cluster: string, lane: Lane): Promise<void> {
    const { work, pace } = this;
    if (lane.all) {
      // First, so that a call of `addAll` during the wait is not lost.
      lane.all = false;
      const stages = await work.stagesIn(cluster).catch(error => {
        lane.all = true;
        throw error;
      });
      for (const stage of stages) this.add(stage.cluster, stage);
    }
    const started = Date.now();
    // What becomes due from here on waits for the next round.
    for (let left = lane.due.size; left > 0; left -= pace.batch) {
      const inBurst = work.isBursting();
      const batch: StageKey[] = [];
      for (const [key, { stage, at }] of lane.due) {
        if (inBurst && at > started - pace.inBurstMs) break;
        lane.due.delete(key);
        if (batch.push(stage) === Math.min(left, pace.batch)) break;
      }
      if (batch.length === 0) return;
      await work.look(batch).catch(error => {
        for (const stage of batch) this.add(cluster, stage);
        throw error;
      });
      if (inBurst || this.#stopped.signal.aborted) return;
      // SQLite answers without yielding, and requests must get their turn.
      await sleep(0);
    }
  }
}
