import { NotFoundError } from '@backstage/errors';
import {
  LABEL_APP,
  LABEL_STAGE,
  LABEL_TASK,
} from '@throughline/backstage-plugin-common';
import { mayPass } from '../../model/errors/classify';
import { logRetry } from '../../model/errors/logRetry';
import type { LiveObject } from '../../model/objects';
import type { RunningPlace, RunningRecord } from '../../model/running';
import type { StageKey, StageRecord } from '../../model/stages';
import { logError } from '../../runtime/logError';
import type { Observer } from '../../workloads/watching/Observer';
import { CandidateReader } from './CandidateReader';
import { isSamePlace } from './candidates';
import { DueStages } from './DueStages';
import { LiveReader } from './LiveReader';
import { lookAtStage, type LookServices } from './lookAtStage';
import { nextRecord } from './nextRecord';
import { RunningBaselines } from './RunningBaselines';
import { Reach, VOUCH_EVERY_MS } from './Reach';
import { StageIndex } from './StageIndex';

/** How long a cluster has to answer: in the background, for a request, and for a request when it is known to be away. */
const DEADLINE_MS = { background: 30_000, request: 2000, away: 200 };

/** The lane for what is not known to be in one cluster. */
const EVERY_CLUSTER = '';

const keyOf = ({ app, stage }: StageKey) => `${app}:${stage}`;

/** Keeps `store.running` as the watches see it, for every stage. */
export class RunningTracker {
  readonly #services: LookServices;
  readonly #due: DueStages;
  readonly #baselines: RunningBaselines;
  readonly #index = new StageIndex();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #vouching?: NodeJS.Timeout;
  #started = false;
  #stopped = false;

  constructor(
    services: Omit<LookServices, 'live' | 'candidates' | 'reach'> & {
      observer: Observer;
    },
    isBursting: () => boolean,
  ) {
    const { store, clusters, observer, logger } = services;
    this.#services = {
      ...services,
      live: new LiveReader(clusters, observer),
      candidates: new CandidateReader(store),
      reach: new Reach(store.duties, services.clock),
    };
    this.#baselines = new RunningBaselines(services, observer.kinds);
    this.#due = new DueStages({
      stagesIn: cluster => this.#changedIn(cluster),
      look: stages => this.#lookAtAll(stages),
      isBursting,
      onError: error =>
        logRetry(logger, 'debug', 'What is running was not stored', error),
    });
    clusters.onPlaceChange((...change) => this.#placeChanged(...change));
    store.onRolloutChange(async ({ before, after }, transaction) => {
      if (before?.state !== after.state)
        transaction.afterCommit(() =>
          this.stageChanged({ ...after, cluster: after.target.cluster }),
        );
    });
  }

  /** Catches up with what happened while no process was watching. Without this, it calls no cluster until it is asked about an app. */
  start(): void {
    this.#started = true;
    this.#due.addAll(EVERY_CLUSTER);
    const { reach, logger } = this.#services;
    this.#vouching = setInterval(
      () =>
        reach
          .vouch()
          .catch(error =>
            logRetry(
              logger,
              'debug',
              'The clusters in reach were not stored',
              error,
            ),
          ),
      VOUCH_EVERY_MS / 4,
    ).unref();
  }

  /** For a change that no watch shows, such as another replica's rollout. */
  stageChanged(stage: StageKey & { cluster?: string }): void {
    if (this.#started) this.#lookAgain(stage, stage.cluster);
  }

  /** Brings an app's stored state up to date with the caches. If it cannot, the last seen state stays. */
  async refresh(app: string): Promise<void> {
    const { store } = this.#services;
    // The second time is for stages that something else has stored meanwhile, perhaps from an earlier look.
    for (let tries = 0; tries < 2; tries++) {
      const stored = await store.running.ofApps([app]);
      const looks = (await store.stages.ofApp(app)).map(record => {
        const before = stored.find(({ stage }) => stage === record.stage);
        const isAway = before?.state === 'unreachable';
        return this.#look(record, before, isAway ? 'away' : 'request');
      });
      const changes = (await Promise.all(looks)).flatMap(next => next ?? []);
      const lost = await this.#store(changes).catch(() => changes);
      if (lost.length === 0) return;
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#due.stop();
    this.#baselines.stop();
    clearInterval(this.#vouching);
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #lookAgain(
    stage: StageKey,
    cluster = this.#index.placesOf(stage).at(0)?.cluster,
  ): void {
    this.#due.add(cluster ?? EVERY_CLUSTER, stage);
  }

  /** The stages that are not as a look has left them. The others are followed from here on, with no look. */
  async #changedIn(cluster: string) {
    const { store, reach } = this.#services;
    if (cluster === EVERY_CLUSTER) {
      for (const stage of await store.stages.places())
        this.#due.addAll(stage.cluster);
      return [];
    }
    const { changed, same } = await this.#baselines.sort(
      await this.#baselines.stages(cluster),
    );
    for (const stage of same) {
      // A look may have come in between, and knows better.
      if (this.#index.placesOf(stage).length === 0)
        this.#follow(stage, [{ ...stage, labelled: true, workloads: [] }]);
      await reach.answered(stage, stage);
    }
    const spared = new Set(same.map(keyOf));
    const others = this.#index
      .inCluster(cluster)
      .filter(stage => !spared.has(keyOf(stage)));
    return [...changed, ...others.map(stage => ({ ...stage, cluster }))];
  }

  #placeChanged(cluster: string, namespace?: string, object?: LiveObject) {
    if (namespace === undefined) {
      this.#due.addAll(cluster);
      return;
    }
    const labels = object?.metadata.labels ?? {};
    if (labels[LABEL_TASK]) return;
    const { [LABEL_APP]: app, [LABEL_STAGE]: stage } = labels;
    if (app && stage) this.#due.add(cluster, { app, stage });
    for (const other of this.#index.concerned({ cluster, namespace }, object))
      this.#due.add(cluster, other);
  }

  async #lookAtAll(stages: StageKey[]): Promise<void> {
    const { store } = this.#services;
    const stored = new Map(
      (await store.running.ofApps(stages.map(({ app }) => app))).map(record => [
        keyOf(record),
        record,
      ]),
    );
    const changes: RunningRecord[] = [];
    for (const stage of stages) {
      const next = await this.#look(
        stage,
        stored.get(keyOf(stage)),
        'background',
      );
      if (next) changes.push(next);
    }
    for (const lost of await this.#store(changes)) this.#lookAgain(lost);
  }

  /** The record to store, if anything has changed. */
  async #look(
    stage: StageKey | StageRecord,
    before: RunningRecord | undefined,
    occasion: keyof typeof DEADLINE_MS,
  ): Promise<RunningRecord | undefined> {
    const services = this.#services;
    const known = this.#index.placesOf(stage);
    try {
      const record =
        'memory' in stage ? stage : await services.store.stages.find(stage);
      if (!record || this.#stopped) {
        this.#follow(stage, []);
        return undefined;
      }
      const keepBaseline =
        occasion === 'background'
          ? await this.#baselines.beginLook(record, before)
          : undefined;
      const { running, overdueAt, readHistory } = await lookAtStage(
        { services, record, deadlineMs: DEADLINE_MS[occasion] },
        before,
      );
      const places = [running, ...running.leftBehind];
      // A change during this look may have gone by before the index had the stage.
      if (this.#follow(stage, places, overdueAt) && !running.labelled)
        this.#lookAgain(stage);
      const next = nextRecord(stage, before, running, {
        now: services.clock.now(),
        inRequest: occasion !== 'background',
        wasWatching: known.some(place => isSamePlace(place, running)),
      });
      // The history is judged by the settings too, and what is overdue by the clock.
      if (!next && !readHistory && overdueAt === undefined)
        await keepBaseline?.();
      return next;
    } catch (error) {
      if (mayPass(error)) throw error;
      // A rollout that is not found has just been decommissioned.
      if (!(error instanceof NotFoundError) && !this.#stopped)
        logError(
          services.logger,
          `What runs in ${keyOf(stage)} cannot be read`,
          error,
        );
      return undefined;
    }
  }

  /** True if the index has learnt of other objects than before. */
  #follow(
    { app, stage }: StageKey,
    places: RunningPlace[],
    overdueAt?: number,
  ): boolean {
    const key = { app, stage };
    const { left, changed } = this.#index.set(key, places);
    for (const place of left) {
      this.#services.live.leave(key, place);
      this.#services.reach.forget(key, place);
    }
    clearTimeout(this.#timers.get(keyOf(key)));
    this.#timers.delete(keyOf(key));
    if (overdueAt !== undefined) {
      // A longer time overflows a timer, which then fires at once.
      const waitMs = Math.min(overdueAt - Date.now(), 2 ** 31 - 1);
      this.#timers.set(
        keyOf(key),
        setTimeout(() => this.#lookAgain(key), Math.max(0, waitMs)).unref(),
      );
    }
    return changed;
  }

  /** Gives those that something else has stored since they were read. */
  async #store(changes: RunningRecord[]): Promise<RunningRecord[]> {
    // At shutdown the connections close, which is no outage of the cluster.
    if (changes.length === 0 || this.#stopped) return [];
    return this.#services.store.transaction(async store => {
      const lost: RunningRecord[] = [];
      // In one order on all replicas, or two could each wait for the other's row.
      for (const record of changes.toSorted((a, b) =>
        keyOf(a) < keyOf(b) ? -1 : 1,
      ))
        if (!(await store.running.put(record))) lost.push(record);
      store.changed();
      return lost;
    });
  }
}
