import type { LoggerService } from '@backstage/backend-plugin-api';
import type { EventsService } from '@backstage/plugin-events-node';
import { metrics } from '@opentelemetry/api';
import { appReadPermission } from '@throughline/backstage-plugin-common';
import { ownedBy, stageOrder } from '../../api/fleet/summarize';
import type { Listing, Operation } from '../../api/routes';
import type { Pipelines } from '../../config/Pipelines';
import type { TelemetrySettings } from '../../config/telemetrySettings';
import type { Peers } from '../../database/Peers';
import type { Store } from '../../database/Store';
import type { Pulse } from '../../engine/loop/Progress';
import type { RolloutChange } from '../../engine/loop/recordChange';
import type { Clusters } from '../../kubernetes/Clusters';
import type { Clock } from '../../runtime/Clock';
import { SCOPE } from '../../runtime/version';
import { combine } from '../dora/combine';
import { DEFAULT_DAYS, readDora } from '../dora/readDora';
import type { Retention } from '../dora/recordedSince';
import { Channels } from './Channels';
import { DoraCache } from './metrics/DoraCache';
import { observeState } from './metrics/observeState';
import { RolloutMetrics } from './metrics/RolloutMetrics';
import type { Channel } from './outbox/Channel';
import { Dispatcher } from './outbox/Dispatcher';
import { transitionsOf } from './transitions';

export interface TelemetryServices {
  store: Store;
  pipelines: Pipelines;
  clusters: Clusters;
  events: EventsService;
  settings: TelemetrySettings;
  retention: Retention;
  clock: Clock;
  logger: LoggerService;
  /** Others that go through the outbox, and fill it themselves. */
  channels?: Array<Channel<unknown>>;
  /** The stages that wait for a worker, and since when the oldest has. */
  queue(): { length: number; oldestAt?: number };
  pulse(): Pulse;
  isBursting(): boolean;
  peers: Pick<Peers, 'hear' | 'tell'>;
  leaseMs: number;
}

/** Sends spans, events and metrics out. Create it before any rollout can change. */
export class Telemetry {
  readonly #channels: Channels;
  readonly #dispatcher: Dispatcher;
  readonly #metrics: RolloutMetrics;
  readonly #dora: DoraCache;
  readonly #stopObserving: () => void;

  constructor(private readonly services: TelemetryServices) {
    const { store, clusters, settings, logger } = services;
    const { outbox } = store;
    const now = () => services.clock.now();
    const meter = metrics.getMeter(SCOPE.name, SCOPE.version);
    const dropped = meter.createCounter('throughline.outbox.dropped', {
      description: 'Spans and events that were given up',
    });

    this.#channels = new Channels(services);
    const channels = [...this.#channels.all(), ...(services.channels ?? [])];
    this.#dispatcher = new Dispatcher(channels, {
      outbox,
      now,
      logger,
      maxBacklog: settings.maxBacklog,
      leaseMs: services.leaseMs,
      isBursting: () => services.isBursting(),
      countDropped: (channel, count) => dropped.add(count, { channel }),
    });
    this.#metrics = new RolloutMetrics(meter);
    this.#dora = new DoraCache(store, services.retention, now, logger);
    services.peers.hear('ended', app => this.#dora.changed(app));
    this.#stopObserving = observeState(meter, {
      now,
      queue: () => services.queue(),
      pulse: () => services.pulse(),
      watches: () => clusters.watchHealth(),
      outbox,
      channels: channels.map(({ name }) => name),
      dora: this.#dora,
    });
    store.onRolloutChange((change, transaction) =>
      this.#record(change, transaction),
    );
  }

  readonly operations: Record<string, Operation | Listing> = {
    getFleetDora: {
      list: async ({ query, visible }) => {
        const measures = await this.#dora.readWhole();
        const apps = (await visible()).filter(ownedBy(query.owner));
        return combine(
          apps.map(({ name }) => measures.get(name) ?? []),
          this.services.clock.now(),
          stageOrder(this.services.pipelines),
        );
      },
    },
    getDora: {
      permission: appReadPermission,
      handle: ({ app, query }) =>
        readDora(this.services, app.name, {
          days: Number(query.days ?? DEFAULT_DAYS),
          now: this.services.clock.now(),
        }),
    },
  };

  /** False if spans are not exported. Throws if the collector does not take them. */
  async probeCollector(): Promise<boolean> {
    await this.#channels.spans?.probe();
    return this.#channels.spans !== undefined;
  }

  /** Sends what is due, in the background. Called after each turn, and every second. */
  deliver(): void {
    this.#dispatcher.tick();
  }

  /** Waits for no receiver. What is not sent stays in the outbox. */
  async stop(): Promise<void> {
    this.#stopObserving();
    await Promise.all([this.#dispatcher.stop(), this.#dora.stop()]);
  }

  async #record(change: RolloutChange, transaction: Store): Promise<void> {
    const { before, after } = change;
    const transitions = transitionsOf(before, after);
    if (transitions.length === 0) return;
    await transaction.outbox.add(
      this.#channels.lettersFor(change, transitions),
      this.services.clock.now(),
    );
    transaction.afterCommit(() => {
      this.#metrics.record(after.stage, transitions);
      if (after.finishedAt === undefined) return;
      this.#dora.changed(after.app);
      this.services.peers.tell('ended', after.app);
    });
  }
}
