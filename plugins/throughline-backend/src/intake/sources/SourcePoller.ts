import type { LoggerService } from '@backstage/backend-plugin-api';
import { setImmediate } from 'node:timers/promises';
import type { Store } from '../../database/Store';
import type { Releases } from '../../engine/releases/Releases';
import type { App } from '../../model/apps';
import { isDatabaseOutage } from '../../model/errors/isDatabaseOutage';
import { digest } from '../../runtime/digest';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import { afterFailure, afterNoChange } from '../../sources/changes';
import { Round } from '../../sources/hosted/Round';
import { hostOf } from '../../sources/hostOf';
import { SourceError } from '../../sources/SourceError';
import type { Reading, SourceReader } from '../../sources/SourceReader';

/** An owner hears that a Git host cannot be read only once that has lasted this long. */
const OUTAGE_GRACE_MS = 10 * 60_000;
/** A rate limit that delays a poll by less than this is not shown as a problem. */
const PATIENCE_MS = 2 * 60_000;
/** After a rate limit, branches come back in a new order, so that the same ones do not always miss out. */
const SPREAD_MS = 2_000;

const READS_PER_HOST = 8;
/** An app that a routine poll was given is loaded again once it has waited this long. */
const FRESH_MS = 1_000;

/** The apps of one branch, or else one app. */
interface Group {
  key: string;
  host: string;
}

/** Reads sources in the background, each branch on its own, so that a slow repo holds up no other. */
export class SourcePoller {
  readonly #queue: WorkQueue<Group>;
  /** By group. */
  readonly #due = new Map<string, { names: Set<string>; routine: boolean }>();
  /** The apps of routine polls that are due, as they were given. */
  readonly #given = new Map<string, { app: App; at: number }>();
  /** An error found before this process started may be one that this version, or today's settings, no longer see. */
  readonly #readHere = new Set<string>();
  /** Since when an app's reads have met rate limits. */
  readonly #limitedSince = new Map<string, number>();
  /** The apps whose releases are being prepared, and whether a poll has passed them over meanwhile. */
  readonly #rendering = new Map<string, { missed: boolean }>();
  readonly #listeners: Array<(app: string) => void> = [];
  #stopped = false;

  constructor(
    private readonly services: {
      store: Store;
      reader: SourceReader;
      releases: Releases;
      logger: LoggerService;
    },
  ) {
    this.#queue = new WorkQueue({
      keyOf: ({ key }) => key,
      laneOf: ({ host }) => host,
      workersPerLane: READS_PER_HOST,
      run: ({ key }) => this.#pollGroup(key),
      onError: ({ key }, error) =>
        logError(
          services.logger,
          `The source of ${key} could not be checked`,
          error,
        ),
    });
  }

  /** `routine`: nothing suggests that the sources have changed, and the apps have just been loaded. */
  poll(apps: App[], { routine = false } = {}): void {
    for (const app of apps) {
      const key = this.services.reader.expect(app) ?? app.name;
      if (routine) this.#given.set(app.name, { app, at: Date.now() });
      this.#makeDue(key, [app.name], routine);
      this.#queue.add({ key, host: hostOf(app.entity) });
    }
  }

  /** Resolves once the source's present state is stored. */
  async readNow(name: string): Promise<void> {
    for (;;) {
      const app = await this.services.store.apps.find(name);
      if (app?.life !== 'active' || (await this.#poll(app)) !== 0) return;
    }
  }

  /** Hears of each app whose source has changed. */
  afterRead(listener: (app: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Does not wait for a read: whatever it then fails to store is read again at the next start. */
  stop(): void {
    this.#stopped = true;
    void this.#queue.stop();
  }

  #makeDue(key: string, names: Iterable<string>, routine: boolean): void {
    const due = this.#due.get(key) ?? { names: new Set(), routine };
    for (const name of names) due.names.add(name);
    due.routine &&= routine;
    if (due.names.size > 0) this.#due.set(key, due);
  }

  async #pollGroup(key: string): Promise<WorkResult> {
    // The group's other apps are added in the same moment.
    await setImmediate();
    const due = this.#due.get(key);
    if (!due) return {};
    this.#due.delete(key);
    const left = due.names;
    try {
      const apps: App[] = [];
      for (const name of left) {
        const given = this.#given.get(name);
        this.#given.delete(name);
        const app =
          due.routine && given && Date.now() - given.at < FRESH_MS
            ? given.app
            : await this.services.store.apps.find(name);
        if (app?.life === 'active') apps.push(app);
        else left.delete(name);
      }
      const round = new Round(due.routine);
      let wakeAt: number | undefined;
      for (const app of apps) {
        if (this.#stopped) break;
        const againAt = await this.#poll(app, round);
        if (againAt === undefined) left.delete(app.name);
        else wakeAt = Math.min(againAt, wakeAt ?? Infinity);
        // SQLite answers without any I/O, so a large group would otherwise keep requests and watches waiting.
        await setImmediate();
      }
      return { wakeAt: wakeAt && wakeAt + Math.random() * SPREAD_MS };
    } finally {
      this.#makeDue(key, left, due.routine);
    }
  }

  /** Gives the time for another try, if one is needed. It is 0 if the app changed during the read, which may then be the older. */
  async #poll(app: App, round?: Round): Promise<number | undefined> {
    const { store, reader, releases } = this.services;
    const { name, source } = app;
    const rendering = round && this.#rendering.get(name);
    if (rendering) {
      rendering.missed = true;
      return undefined;
    }
    try {
      const reading = await reader.readIfChanged(
        app,
        this.#trusts(app) ? source.etag : undefined,
        round,
      );
      this.#limitedSince.delete(name);
      if (!reading) {
        const mended = afterNoChange(source);
        return mended && !(await store.apps.update(app, { source: mended }))
          ? 0
          : undefined;
      }
      if (round && releases.mayBeSlow(reading))
        void this.#takeBeside(app, reading);
      else if (!(await this.#take(app, reading))) return 0;
      return undefined;
    } catch (error) {
      // That is nothing for the team to mend, and the read is repeated.
      if (isDatabaseOutage(error)) throw error;
      const notBefore =
        error instanceof SourceError ? error.notBefore : undefined;
      if (!(round && notBefore && this.#isBrief(name, notBefore)))
        await this.#storeFailure(app, error);
      return notBefore;
    }
  }

  /** False if the app changed during the read. */
  async #take(app: App, reading: Reading): Promise<boolean> {
    if (!(await this.services.releases.cutFromSource(app, reading)))
      return false;
    this.#readHere.add(app.name);
    if (reading.digest !== app.source.settledDigest && reading.definition)
      for (const listener of this.#listeners) listener(app.name);
    return true;
  }

  /** A chart or a registry may take until its time limit, and the branch's other apps must not wait. It never rejects. */
  async #takeBeside(app: App, reading: Reading): Promise<void> {
    const state = { missed: false };
    this.#rendering.set(app.name, state);
    try {
      const isOutdated = await this.#take(app, reading).then(
        taken => !taken || state.missed,
        async error => {
          if (isDatabaseOutage(error)) throw error;
          if (!this.#stopped) await this.#storeFailure(app, error);
          return false;
        },
      );
      if (isOutdated && !this.#stopped) this.poll([app]);
    } catch (error) {
      logError(
        this.services.logger,
        `The source of ${app.name} could not be checked`,
        error,
      );
    } finally {
      this.#rendering.delete(app.name);
    }
  }

  /** Whether the stored ETag may spare a read. A warning is not worth a download, so only a folder on disk is read again for one. */
  #trusts({ name, entity, source }: App): boolean {
    return (
      this.#readHere.has(name) ||
      (source.problemsOfFiles ?? source.problems).every(
        ({ severity }) => severity !== 'error' && hostOf(entity) !== '',
      )
    );
  }

  #isBrief(name: string, notBefore: number): boolean {
    const since = this.#limitedSince.get(name) ?? Date.now();
    this.#limitedSince.set(name, since);
    return notBefore - since < PATIENCE_MS;
  }

  /** Whatever it was, the team must see that its changes go nowhere. */
  async #storeFailure(app: App, error: unknown): Promise<void> {
    const { store, logger } = this.services;
    const failure =
      error instanceof SourceError
        ? error
        : new SourceError(
            `The source cannot be read: ${messageOf(error)}`,
            "Check the entity's annotations, and the backend's log.",
            true,
          );
    if (failure.etag) this.#readHere.add(app.name);
    const source = afterFailure(app.source, failure);
    if (digest(source) === digest(app.source)) return;
    if (failure !== error)
      logError(logger, `The source of ${app.name} cannot be read`, error);
    await store.apps.update(
      app,
      { source },
      Date.now() + (failure.transient ? OUTAGE_GRACE_MS : 0),
    );
  }
}
