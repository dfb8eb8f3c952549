import type { LoggerService } from '@backstage/backend-plugin-api';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type {
  Baseline,
  BaselinedStage,
  BaselinePurpose,
} from '../../database/BaselineTable';
import type { Store } from '../../database/Store';
import type { Clusters } from '../../kubernetes/Clusters';
import { summariseStage, type Reads } from '../../kubernetes/summariseStage';
import { logRetry } from '../../model/errors/logRetry';
import type { Kind } from '../../model/objects';
import type { ObjectRef, Place } from '../../model/places';
import type { StageKey, StageRecord } from '../../model/stages';
import { SCOPE } from '../../runtime/version';

const STORED_AFTER_MS = 500;
const BATCH = 200;
/** A cluster that takes this long to fail is not asked about each of its stages. */
const SLOW_FAILURE_MS = 2000;

const keyOf = ({ app, stage }: StageKey) => `${app}:${stage}`;

/** What a check of one stage rests on. */
export interface Grounds extends Place {
  kinds: Kind[];
  /** Those that it looks up by name. One that lacks the stage's labels could change unseen. */
  objects: ObjectRef[];
  runningRevision?: number;
}

/**
 * Spares a check of all stages those that are as an earlier one found them. Only such a check leaves baselines, so a rollout
 * writes none. A baseline holds for one version of the backend, since another may judge differently.
 */
export class StageBaselines {
  readonly #changed = new Set<string>();
  readonly #unstored = new Map<string, StageKey & { baseline: Baseline }>();
  #timer?: NodeJS.Timeout;
  #stopped = false;

  constructor(
    private readonly services: {
      store: Store;
      clusters: Clusters;
      logger: LoggerService;
    },
    private readonly purpose: BaselinePurpose,
    private readonly reads: Reads,
    private readonly version = SCOPE.version,
  ) {}

  /** It asks only the database. */
  stages(cluster?: string): Promise<BaselinedStage[]> {
    return this.services.store.baselines.stages(
      this.purpose,
      this.version,
      cluster,
    );
  }

  /** Tells one cluster's stages apart, and starts the watches that they need. One that cannot be read counts as changed. */
  async sort(
    stages: BaselinedStage[],
  ): Promise<{ changed: BaselinedStage[]; same: Array<StageKey & Place> }> {
    const changed: BaselinedStage[] = [];
    const same: Array<StageKey & Place> = [];
    let hangs = false;
    for (const [index, each] of stages.entries()) {
      if (index % BATCH === BATCH - 1) await yieldToOthers();
      if (this.#stopped) break;
      const { app, stage, cluster, baseline } = each;
      const started = Date.now();
      if (baseline && !hangs) {
        const summary = await this.#summarise(each, { ...baseline, cluster });
        if (summary?.digest === baseline.digest) {
          same.push({ app, stage, cluster, namespace: baseline.namespace });
          continue;
        }
        hangs = !summary && Date.now() - started > SLOW_FAILURE_MS;
      }
      this.#changed.add(keyOf(each));
      changed.push({ app, stage, cluster });
    }
    return { changed, same };
  }

  /** True once for each time that `sort` has found the stage changed. */
  takeChanged(stage: StageKey): boolean {
    return this.#changed.delete(keyOf(stage));
  }

  /** Call it before a check, and what it gives if that has found nothing to do. */
  async begin(
    record: StageRecord,
    grounds: Grounds,
  ): Promise<(() => Promise<void>) | undefined> {
    const { app, stage, rolloutId, revision } = record;
    const { cluster, namespace, objects, runningRevision } = grounds;
    if (record.busy || record.removal !== undefined) return undefined;
    const before = await this.#summarise(record, grounds);
    const isCovered = (ref: ObjectRef) =>
      ref.cluster === cluster &&
      ref.namespace === namespace &&
      // A Job may have been removed when it had ended.
      (ref.kind === 'Job' || before?.has(ref.kind, ref.name));
    if (!before || !objects.every(isCovered)) return undefined;
    return async () => {
      const after = await this.#summarise(record, grounds);
      if (after?.digest !== before.digest || this.#stopped) return;
      const { kinds, digest } = after;
      const baseline = {
        version: this.version,
        rolloutId,
        revision,
        runningRevision,
        namespace,
        kinds,
        digest,
      };
      this.#unstored.set(keyOf(record), { app, stage, baseline });
      this.#timer ??= setTimeout(() => this.#store(), STORED_AFTER_MS).unref();
    };
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  /** Undefined if it cannot be had. The check itself then meets the trouble, and reports it. */
  async #summarise(
    stage: StageKey,
    { cluster, namespace, kinds }: Place & { kinds: Kind[] },
  ) {
    const { clusters } = this.services;
    if (!namespace || !clusters.has(cluster)) return undefined;
    try {
      return await summariseStage(
        clusters.open(cluster),
        namespace,
        stage,
        kinds,
        this.reads,
      );
    } catch {
      return undefined;
    }
  }

  async #store(): Promise<void> {
    const { store, logger } = this.services;
    const baselines = [...this.#unstored.values()];
    this.#unstored.clear();
    this.#timer = undefined;
    while (baselines.length > 0 && !this.#stopped)
      await store.baselines
        .put(this.purpose, baselines.splice(0, BATCH))
        // Such as for a stage that has just been removed. Those stages are checked once more.
        .catch(error =>
          logRetry(logger, 'debug', 'Some baselines were not stored', error),
        );
  }
}
