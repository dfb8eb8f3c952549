import type { LoggerService } from '@backstage/backend-plugin-api';
import { isWatched, type App } from '../../model/apps';
import type { Clock } from '../../runtime/Clock';
import { logError } from '../../runtime/logError';
import type { SourceReader } from '../../sources/SourceReader';
import type { CatalogApps } from '../catalog/CatalogApps';
import { requestsOf, shareOfRound, type PollGroup } from './shareOfRound';
import type { SourcePoller } from './SourcePoller';

const MINUTE_MS = 60_000;
const STEP_MS = 300;
/** GitHub allows 900 a minute, conditional ones included, and GitLab.com 2,000. The rest is for rollouts and the catalog. */
const REQUESTS_PER_MINUTE: Record<string, number | undefined> = {
  github: 800,
  gitlab: 1_600,
};
/** Where no host sets the pace, a round takes this share of the interval, unless it has only a few steps' worth. */
const SPREAD = { share: 0.8, leastPerStep: 50 };

/** A host with a limit, or all other sources. */
interface Lane {
  perStep: number;
  waiting: Map<string, PollGroup & { patientUntil: number }>;
}

/** Hands each round of polls to the poller in small steps, within the hosts' limits, and after a burst of rollouts if that ends soon. */
export class RoutinePolls {
  readonly #lanes = new Map<string, Lane>();
  #stepping = false;
  #timer?: NodeJS.Timeout;
  #stopped = false;

  constructor(
    private readonly services: {
      apps: Pick<CatalogApps, 'watched' | 'named'>;
      poller: Pick<SourcePoller, 'poll'>;
      reader: Pick<SourceReader, 'branchOf'>;
      isBursting(): boolean;
      intervalMs: number;
      clock: Clock;
      logger: LoggerService;
    },
  ) {}

  /** Resolves when the round has begun. What the last one has left keeps its place. `dueAt`: when its timer fired. */
  async beginRound(dueAt = this.services.clock.now()): Promise<void> {
    const { apps, clock, intervalMs } = this.services;
    const now = clock.now();
    const spanMs = Math.min(intervalMs, MINUTE_MS);
    // While the catalog hangs, the timer skips rounds, and may always skip the same branches' turn.
    const missed = Math.max(0, Math.floor((now - dueAt) / intervalMs));
    for (const [host, { perMinute, groups }] of this.#byHost(
      await apps.watched(),
    )) {
      const all = [...groups.values()];
      const due = shareOfRound(
        all,
        ((perMinute ?? Infinity) * intervalMs) / MINUTE_MS,
        Math.floor(dueAt / intervalMs),
        missed,
      );
      const perStep = perMinute
        ? (perMinute * STEP_MS) / MINUTE_MS
        : Math.max(
            SPREAD.leastPerStep,
            (all.length * STEP_MS) / (spanMs * SPREAD.share),
          );
      const waiting = this.#lanes.get(host)?.waiting ?? new Map();
      for (const group of due)
        waiting.set(group.key, {
          patientUntil: now + (group.isNew ? 0 : spanMs),
          ...waiting.get(group.key),
          ...group,
        });
      this.#lanes.set(host, { perStep, waiting });
    }
    if (!this.#stepping) await this.#step();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #byHost(apps: App[]) {
    const hosts = new Map<
      string,
      { perMinute?: number; groups: Map<string, PollGroup> }
    >();
    for (const app of apps) {
      const branch = this.services.reader.branchOf(app);
      const perMinute = branch && REQUESTS_PER_MINUTE[branch.type];
      const name = branch && perMinute ? branch.host : '';
      const host = hosts.get(name) ?? { perMinute, groups: new Map() };
      hosts.set(name, host);
      const key = branch?.key ?? app.name;
      const group = host.groups.get(key) ?? { key, names: [], isNew: false };
      host.groups.set(key, group);
      group.names.push(app.name);
      group.isNew ||=
        app.source.readAt === undefined && app.source.problems.length === 0;
    }
    return hosts;
  }

  async #step(): Promise<void> {
    const { apps, poller, logger } = this.services;
    if (this.#stopped) return;
    this.#stepping = true;
    try {
      const names = this.#takeNext();
      if (names.length > 0)
        poller.poll((await apps.named(names)).filter(isWatched), {
          routine: true,
        });
    } catch (error) {
      logError(logger, 'Some sources are left to the next poll', error);
    }
    this.#stepping = this.#lanes.size > 0 && !this.#stopped;
    if (this.#stepping)
      this.#timer = setTimeout(() => void this.#step(), STEP_MS);
  }

  #takeNext(): string[] {
    const now = this.services.clock.now();
    const isBursting = this.services.isBursting();
    const taken: PollGroup[] = [];
    for (const [host, { perStep, waiting }] of this.#lanes) {
      let room = perStep;
      for (const group of waiting.values()) {
        if (isBursting && now < group.patientUntil) continue;
        room -= host ? requestsOf(group) : 1;
        if (room < 0) break;
        waiting.delete(group.key);
        taken.push(group);
      }
      if (waiting.size === 0) this.#lanes.delete(host);
    }
    return taken.flatMap(({ names }) => names);
  }
}
