import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Store } from '../../database/Store';
import type { Releases } from '../../engine/releases/Releases';
import type { App } from '../../model/apps';
import { isDatabaseOutage } from '../../model/errors/isDatabaseOutage';
import { digest } from '../../runtime/digest';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import { hostOf } from '../../sources/hostOf';
import { SourceError } from '../../sources/SourceError';
import type { SourceReader } from '../../sources/SourceReader';

/** An owner hears that a Git host cannot be read only once that has lasted this long. */
const OUTAGE_GRACE_MS = 10 * 60_000;

const READS_PER_HOST = 8;

/** Reads sources in the background, each on its own, so that a slow repo holds up no other. */
export class SourcePoller {
  readonly #queue: WorkQueue<App>;
  /** An error found before this process started may be one that this version, or today's settings, no longer see. */
  readonly #readHere = new Set<string>();
  readonly #listeners: Array<(app: string) => void> = [];

  constructor(
    private readonly services: {
      store: Store;
      reader: SourceReader;
      releases: Releases;
      logger: LoggerService;
    },
  ) {
    this.#queue = new WorkQueue({
      keyOf: app => app.name,
      laneOf: ({ entity }) => hostOf(entity),
      workersPerLane: READS_PER_HOST,
      run: app => this.#poll(app.name),
      onError: (app, error) =>
        logError(
          services.logger,
          `The source of ${app.name} could not be checked`,
          error,
        ),
    });
  }

  poll(apps: App[]): void {
    for (const app of apps) this.#queue.add(app);
  }

  /** Resolves once the source's present state is stored. */
  async readNow(name: string): Promise<void> {
    let again = true;
    while (again) again = (await this.#poll(name)).wakeAt === 0;
  }

  /** Hears of each app whose source has changed. */
  afterRead(listener: (app: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Does not wait for a read: whatever it then fails to store is read again at the next start. */
  stop(): void {
    void this.#queue.stop();
  }

  async #poll(name: string): Promise<WorkResult> {
    const { store, reader, releases, logger } = this.services;
    const app = await store.apps.find(name);
    if (app?.life !== 'active') return {};
    const trusted =
      this.#readHere.has(name) || app.source.problems.length === 0;
    try {
      const reading = await reader.readIfChanged(
        app,
        trusted ? app.source.etag : undefined,
      );
      this.#readHere.add(name);
      if (!reading) return {};
      // If the app changed during the read, the read may be older than that change.
      if (!(await releases.cutFromSource(app, reading))) return { wakeAt: 0 };
      if (reading.digest !== app.source.settledDigest && reading.definition)
        for (const listener of this.#listeners) listener(name);
      return {};
    } catch (error) {
      // That is nothing for the team to mend, and the read is repeated.
      if (isDatabaseOutage(error)) throw error;
      // Whatever it was, the team must see that its changes go nowhere.
      const { problem } =
        error instanceof SourceError
          ? error
          : new SourceError(
              `The source cannot be read: ${messageOf(error)}`,
              "Check the entity's annotations, and the backend's log.",
            );
      const source = {
        ...app.source,
        etag: undefined,
        problems: [problem],
      };
      const isNews = digest(source) !== digest(app.source);
      if (!(error instanceof SourceError) && isNews)
        logError(logger, `The source of ${name} cannot be read`, error);
      const mayHeal = !(error instanceof SourceError) || error.transient;
      if (isNews)
        await store.apps.update(
          app,
          { source },
          Date.now() + (mayHeal ? OUTAGE_GRACE_MS : 0),
        );
      return {};
    }
  }
}
