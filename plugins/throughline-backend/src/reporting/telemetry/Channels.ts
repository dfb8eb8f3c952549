import type { Letter } from '../../database/OutboxTable';
import type { RolloutChange } from '../../model/tracing/spans';
import { createTraceUrl, type TraceUrl } from '../../model/tracing/traceUrl';
import { PodChannel } from '../pods/PodChannel';
import { BackstageChannel } from './events/BackstageChannel';
import { KubernetesChannel } from './events/KubernetesChannel';
import {
  deservesEvent,
  transitionsInNamespace,
} from './events/kubernetesEvent';
import { rolloutEvents } from './events/rolloutEvents';
import type { Channel } from './outbox/Channel';
import { otlpTarget } from './spans/otlpTarget';
import { SpanChannel } from './spans/SpanChannel';
import type { EndedSpan } from './spans/toReadableSpan';
import type { TelemetryServices } from './TelemetryServices';
import type { Transition } from './transitions';

/** The receivers that are switched on, and what each is told. */
export class Channels {
  readonly spans?: SpanChannel;
  readonly #backstage?: BackstageChannel;
  readonly #clusters = new Map<string, KubernetesChannel>();
  readonly #pods = new Map<string, PodChannel>();
  readonly #traceUrl: TraceUrl;

  constructor(services: TelemetryServices) {
    const { store, settings, pipelines, clusters, events, logger, clock } =
      services;
    const target = otlpTarget(settings.otlp, process.env, message =>
      logger.warn(message),
    );
    if (target) {
      this.spans = new SpanChannel(target, settings.otlp.resourceAttributes);
      logger.info(`Spans are exported over OTLP, as ${target.protocol}.`);
    }
    if (settings.backstageEvents)
      this.#backstage = new BackstageChannel(events);
    if (settings.kubernetesEvents) {
      for (const { cluster } of pipelines.allStages()) {
        const client = () => clusters.open(cluster).client;
        this.#clusters.set(
          cluster,
          new KubernetesChannel(cluster, client, logger),
        );
      }
    }
    const exportsOf = (spans: EndedSpan[]) => address(this.spans, spans);
    for (const { cluster } of pipelines.allStages())
      this.#pods.set(
        cluster,
        new PodChannel(cluster, { store, clusters, clock, logger, exportsOf }),
      );
    this.#traceUrl = createTraceUrl(settings, () => clock.now());
  }

  all(): Array<Channel<unknown>> {
    return [
      this.spans,
      this.#backstage,
      ...this.#clusters.values(),
      ...this.#pods.values(),
    ].filter(channel => channel !== undefined);
  }

  lettersFor(change: RolloutChange, transitions: Transition[]): Letter[] {
    const pods = this.#pods.get(change.after.target.cluster);
    // A canary's pods get ready in the middle of a step.
    const ofPods = address(pods, pods?.lettersFor(change) ?? []);
    if (transitions.length === 0) return ofPods;
    const { traceId, target, root } = change.after;
    const ended = new Map(
      transitions
        .filter(({ edge }) => edge === 'ended')
        .map(({ step, at }) => [step.id, at]),
    );
    const spans = change.spans.flatMap((span): EndedSpan[] => {
      const endedAt = ended.get(span.spanId);
      return endedAt === undefined ? [] : [{ ...span, traceId, endedAt }];
    });
    const events = rolloutEvents(change, transitions, this.#traceUrl);
    return [
      ...address(this.spans, spans),
      ...ofPods,
      ...address(this.#backstage, events),
      ...address(
        this.#clusters.get(target.cluster),
        rolloutEvents(
          change,
          transitionsInNamespace(change, transitions),
          this.#traceUrl,
        ).filter(event => deservesEvent(event, root)),
      ),
    ];
  }
}

function address<T extends object>(
  channel: Channel<T> | undefined,
  payloads: T[],
): Letter[] {
  return channel
    ? payloads.map(payload => ({ channel: channel.name, payload }))
    : [];
}
