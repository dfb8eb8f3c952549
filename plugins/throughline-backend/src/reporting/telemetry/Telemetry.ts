import { metrics } from '@opentelemetry/api';
import type { Store } from '../../database/Store';
import type { RolloutChange } from '../../model/tracing/spans';
import { SCOPE } from '../../runtime/version';
import { Channels } from './Channels';
import { DoraCache } from './metrics/DoraCache';
import { observeState } from './metrics/observeState';
import { RolloutMetrics } from './metrics/RolloutMetrics';
import { Dispatcher } from './outbox/Dispatcher';
import type { TelemetryServices } from './TelemetryServices';
import { transitionsOf } from './transitions';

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
      maxDoraStages: settings.maxDoraStages,
    });
    store.onRolloutChange((change, transaction) =>
      this.#record(change, transaction),
    );
  }

  /** The DORA measures of these apps. */
  doraOf(apps: string[]): ReturnType<DoraCache['of']> {
    return this.#dora.of(apps);
  }

  /** False if spans are not exported. Throws if the collector does not take them. */
  async probeCollector(): Promise<boolean> {
    await this.#channels.spans?.probe();
    return this.#channels.spans !== undefined;
  }

  /** Sends what is due, in the background. Called every second, and not after each turn, when it would compete with the rollout's next step. */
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
    await transaction.outbox.add(
      this.#channels.lettersFor(change, transitions),
      this.services.clock.now(),
    );
    if (transitions.length === 0) return;
    transaction.afterCommit(() => {
      this.#metrics.record(after.stage, transitions);
      if (after.finishedAt === undefined) return;
      this.#dora.changed(after.app);
      this.services.peers.tell('ended', after.app);
    });
  }
}
