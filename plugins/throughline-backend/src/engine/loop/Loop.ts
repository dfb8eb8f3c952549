import { randomUUID } from 'node:crypto';
import type { Peers } from '../../database/Peers';
import type { BusyStage, Lease } from '../../database/StageTable';
import type { ClusterListener } from '../../kubernetes/Cluster';
import { writingAs } from '../../kubernetes/writingAs';
import { describeInternalError, mayPass } from '../../model/errors/classify';
import type { StageKey, StageRecord } from '../../model/stages';
import { logError } from '../../runtime/logError';
import { withDeadline } from '../../runtime/withDeadline';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import { DriftWatcher } from '../drift/DriftWatcher';
import { Background } from './Background';
import { Bursts } from './Bursts';
import { HeldStage, type LoopServices, type TurnResult } from './HeldStage';
import { laneOf } from './laneOf';
import { LoadedRollouts } from './LoadedRollouts';
import { Progress, type Pulse } from './Progress';
import { RolloutTurn } from './RolloutTurn';
import { takeTurn } from './takeTurn';

const RENEWALS_PER_LEASE = 4;
/** At shutdown, turns that are under way have this long to end by themselves. */
const GRACE_MS = 3_000;
const HEARTBEAT = 'loop';
const WORKERS_PER_LANE = 16;

const keyOf = ({ app, stage }: StageKey) => `${app}:${stage}`;

/** Gives each busy stage a turn when something that it waits for happens. A stage that waits holds no worker. */
export class Loop implements ClusterListener {
  readonly #owner = randomUUID();
  /** Only a guide to what is worth waking; the database decides. */
  readonly #busy = new Map<string, BusyStage>();
  /** Each busy stage's revision as this process last left it. Any other is someone else's change. */
  readonly #leftAt = new Map<string, number>();
  /** Known from a stage's first turn with that rollout. Until then, its lane is its cluster's. */
  readonly #lanes = new Map<string, { rolloutId: string; lane: string }>();
  /** The stages whose last turn ended in an error that is not known to pass. */
  readonly #faulty = new Set<string>();
  readonly #queue: WorkQueue<BusyStage>;
  readonly #progress: Progress;
  readonly #loaded = new LoadedRollouts();
  readonly #bursts = new Bursts(Date.now);
  readonly #services: LoopServices;
  readonly #drift: DriftWatcher;
  readonly #afterTurn: Array<(stage: StageKey, atRest: boolean) => void> = [];
  #renewedAt = 0;
  #mustCheckAll = false;

  constructor(
    services: Omit<LoopServices, 'wake' | 'background'>,
    private readonly peers: Peers,
  ) {
    const { logger, settings } = services;
    this.#services = {
      ...services,
      background: new Background(),
      wake: stages => this.wake(stages),
    };
    if (settings.loop.enabled) {
      services.clusters.listen(this);
      // That opens the watches which this replica needs if the other goes away.
      peers.hear('rested', stage => this.#drift.check(stage));
    }
    peers.hear('stage', stage => this.#wakeHere([stage]));
    this.#progress = new Progress(settings.loop.stalledAfterMs, Date.now);
    this.#drift = new DriftWatcher(this.#services);
    this.#queue = new WorkQueue<BusyStage>({
      keyOf,
      laneOf: stage => {
        const known = this.#lanes.get(keyOf(stage));
        return known?.rolloutId === stage.rolloutId
          ? known.lane
          : stage.cluster;
      },
      workersPerLane: WORKERS_PER_LANE,
      run: (stage, lane) =>
        this.#progress.during(keyOf(stage), () => this.#run(stage, lane)),
      onError: (stage, error) =>
        logError(
          logger,
          `The turn of ${keyOf(stage)} failed, and will be repeated`,
          error,
        ),
    });
  }

  /** Starts watching the stages that are at rest, and repairs what drifted while no process was. */
  start(): void {
    this.#mustCheckAll = true;
  }

  backlog(): { length: number; oldestAt?: number } {
    return this.#queue.backlog();
  }

  isBursting(): boolean {
    return this.#bursts.isBursting();
  }

  pulse(): Pulse {
    return this.#progress.pulse(this.backlog().oldestAt);
  }

  afterTurn(listener: (stage: StageKey, atRest: boolean) => void): void {
    this.#afterTurn.push(listener);
  }

  /** Call after the transaction that gave the stages work. If the process dies first, `takeUpWork` finds them. */
  wake(stages: BusyStage[]): void {
    // Another replica may hold the stage.
    for (const stage of stages) this.peers.tell('stage', stage);
    this.#wakeHere(stages);
  }

  stageChanged(
    app: string,
    stage: string,
    edited: () => boolean,
    canWait = false,
  ): void {
    const busy = this.#busy.get(keyOf({ app, stage }));
    if (!busy) {
      if (stage && edited()) this.#drift.check({ app, stage });
    } else if (canWait) {
      this.#bursts.note(keyOf(busy));
      this.#queue.addWithin(busy, this.#bursts.progressWaitMs(this.#busy.size));
    } else this.#queue.add(busy);
  }

  clusterChanged(cluster: string): void {
    this.#wakeHere(
      [...this.#busy.values()].filter(stage => stage.cluster === cluster),
    );
    this.#drift.checkAll(cluster).catch(error => {
      // The next round of `takeUpWork` makes up for it.
      this.#mustCheckAll = true;
      logError(
        this.#services.logger,
        `Cluster ${cluster} could not be checked for drift`,
        error,
      );
    });
  }

  /** Keeps this process's leases, and takes up work that another process stored or left. It asks only the database. */
  async takeUpWork(): Promise<void> {
    const { store, settings } = this.#services;
    if (!settings.loop.enabled) {
      this.#progress.beat(await store.duties.takenAt(HEARTBEAT));
      return;
    }
    const lease = this.#lease();
    const renewEveryMs = settings.loop.leaseMs / RENEWALS_PER_LEASE;
    if (lease.now - this.#renewedAt >= renewEveryMs) {
      if (this.#busy.size > 0) await store.stages.renewLeases(lease);
      await store.duties.take(HEARTBEAT, lease.now, renewEveryMs);
      this.#renewedAt = lease.now;
    }
    if (this.#mustCheckAll) {
      await this.#drift.checkAll();
      this.#mustCheckAll = false;
    }
    const available = await store.stages.available(lease);
    this.#progress.beat(Date.now());
    this.#wakeHere(
      available.filter(
        stage =>
          !stage.leased || this.#leftAt.get(keyOf(stage)) !== stage.revision,
      ),
    );
  }

  /** Lets the turns that are under way end, and hands the stages to the other replicas. */
  async stop(): Promise<void> {
    const { clusters, store } = this.#services;
    const ended = Promise.all([this.#queue.stop(), this.#drift.stop()]);
    await withDeadline('A turn', GRACE_MS, ended).catch(() => {});
    // Closing the connections ends the turns that wait on a cluster. Any other loses its lease, and can store nothing.
    await clusters.close();
    await withDeadline('A turn', GRACE_MS / 3, ended).catch(() => {});
    await store.stages.releaseLeases(this.#owner);
    for (const stage of this.#busy.values()) this.peers.tell('stage', stage);
  }

  #wakeHere(stages: BusyStage[]): void {
    if (!this.#services.settings.loop.enabled) return;
    for (const stage of stages) {
      this.#busy.set(keyOf(stage), stage);
      this.#queue.add(stage);
    }
  }

  async #run(stage: BusyStage, lane: string): Promise<WorkResult> {
    this.#bursts.note(keyOf(stage));
    const record = await this.#services.store.stages.claim(
      stage,
      this.#lease(),
    );
    const result: TurnResult = record
      ? await this.#turn(stage, new HeldStage(this.#services, record), lane)
      : { idle: true };
    if (result.idle) this.#forget(stage);
    // This wake came as the stage went to rest, so no turn has looked at its cause.
    if (!record) this.#drift.check(stage);
    else if (result.idle) this.peers.tell('rested', stage);
    for (const listener of this.#afterTurn)
      listener(stage, result.idle ?? false);
    // A wake during the turn has replaced the entry, and is still to be served.
    if (result.idle && this.#busy.get(keyOf(stage)) === stage)
      this.#busy.delete(keyOf(stage));
    return result;
  }

  async #turn(
    stage: BusyStage,
    held: HeldStage,
    runsIn: string,
  ): Promise<TurnResult> {
    const key = keyOf(stage);
    const { memory } = held.record;
    const wasFaulty = this.#faulty.delete(key);
    try {
      const loaded = await this.#loaded.take(this.#services.store, held.record);
      const lane = laneOf(loaded.rollout.target, memory);
      this.#lanes.set(key, { rolloutId: stage.rolloutId, lane });
      if (lane !== runsIn) return { wakeAt: 0 };
      const { rollout, ...result } = await writingAs(undefined, () =>
        takeTurn(held, loaded),
      );
      if (rollout) this.#loaded.keep(held.record, { ...loaded, rollout });
      return result;
    } catch (error) {
      if (!mayPass(error)) {
        this.#faulty.add(key);
        // Once may be a race with another transaction. Twice in a row is a fault that would repeat for ever.
        if (wasFaulty) await this.#failRollout(held.record, error);
      }
      throw error;
    } finally {
      this.#leftAt.set(key, held.record.revision);
    }
  }

  async #failRollout(stage: StageRecord, error: unknown): Promise<void> {
    // Read again: after a failed transaction, the turn's record is ahead of the database.
    const record = await this.#services.store.stages.claim(
      stage,
      this.#lease(),
    );
    if (record?.rolloutId === stage.rolloutId)
      await RolloutTurn.fail(
        new HeldStage(this.#services, record),
        describeInternalError(error),
      );
  }

  #forget(stage: StageKey): void {
    for (const notes of [this.#leftAt, this.#lanes, this.#faulty])
      notes.delete(keyOf(stage));
    this.#loaded.forget(stage);
    this.#services.background.forget(stage);
  }

  #lease(): Lease {
    const now = Date.now();
    return {
      owner: this.#owner,
      now,
      until: now + this.#services.settings.loop.leaseMs,
    };
  }
}
