import { isMadeByController } from '../../kubernetes/keptFields';
import { logRetry } from '../../model/errors/logRetry';
import { SealFailure } from '../../model/errors/SealFailure';
import type { Rollout } from '../../model/rollouts/types';
import type { StageKey, StageRecord } from '../../model/stages';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import { StageBaselines } from '../../workloads/watching/StageBaselines';
import type { EngineServices } from '../EngineServices';
import { findDrift } from './findDrift';
import { strayObjects } from './strays';

type Check = StageKey & { cluster?: string };

/** Gives a stage at rest a turn when it has drifted. A stage that has not costs no request and no write. */
export class DriftWatcher {
  readonly #queue: WorkQueue<Check>;
  readonly #baselines: StageBaselines;

  constructor(private readonly services: EngineServices) {
    this.#baselines = new StageBaselines(
      services,
      'drift',
      (kind, object) => kind !== 'Pod' || !isMadeByController(object),
    );
    this.#queue = new WorkQueue<Check>({
      keyOf: ({ app, stage }) => `${app}:${stage}`,
      // A check that follows an event waits for no cluster: that watch is up.
      laneOf: ({ cluster }) => cluster ?? '',
      workersPerLane: 2,
      run: key => this.#run(key),
      // An outage is logged where it is noticed, and not again for each stage.
      onError: ({ app, stage }, error) =>
        logRetry(
          services.logger,
          'debug',
          `${app}:${stage} could not be checked for drift`,
          error,
        ),
    });
  }

  check(stage: Check): void {
    this.#queue.add(stage);
  }

  /** Checks the stages that are not as they were when they last had no drift. It waits only for the database. */
  async checkAll(cluster?: string): Promise<void> {
    const stages = await this.#baselines.stages(cluster);
    for (const some of Map.groupBy(stages, each => each.cluster).values())
      void this.#baselines
        .sort(some)
        .then(({ changed }) => changed.forEach(stage => this.check(stage)));
  }

  stop(): Promise<void> {
    this.#baselines.stop();
    return this.#queue.stop();
  }

  async #run(key: StageKey): Promise<WorkResult> {
    const { store, wake } = this.services;
    const hasChanged = this.#baselines.takeChanged(key);
    const record = await store.stages.find(key);
    // A busy stage looks for drift itself before it rests.
    if (!record || record.busy) return {};
    const current = await store.rollouts.get(record.app, record.rolloutId);
    const keepBaseline = hasChanged
      ? await this.#beginBaseline(record, current)
      : undefined;
    const drifts = await findDrift(this.services, record, current).catch(
      error => {
        // It does not pass, and a turn tells the app's team of it.
        if (error instanceof SealFailure) return [error];
        throw error;
      },
    );
    const found = [
      ...drifts,
      ...(await strayObjects(this.services, record, current)),
      ...this.services.registries.straysOf(record, current),
    ];
    if (found.length === 0) {
      await keepBaseline?.();
      return {};
    }
    const stage = await store.stages.interrupt(key);
    if (stage) wake([stage]);
    return {};
  }

  async #beginBaseline(record: StageRecord, { target }: Rollout) {
    const { cluster, namespace } = target;
    const { inventory, pruned } = record.memory;
    // Each start must find out whether the keys still open its values.
    if (inventory.some(({ kind }) => kind === 'Secret')) return undefined;
    const mayReturn = pruned.filter(
      ref =>
        target.traits.ownsObjects &&
        !ref.manifests &&
        ref.cluster === cluster &&
        ref.namespace === namespace,
    );
    const own = inventory.filter(
      ref => ref.cluster === cluster && ref.namespace === namespace,
    );
    return this.#baselines.begin(record, {
      cluster,
      namespace,
      kinds: [...new Set([...own, ...mayReturn].map(({ kind }) => kind))],
      objects: inventory,
    });
  }
}
