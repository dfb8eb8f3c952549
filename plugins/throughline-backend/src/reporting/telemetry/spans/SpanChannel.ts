import { status as grpcStatus } from '@grpc/grpc-js';
import { ExportResultCode } from '@opentelemetry/core';
import {
  detectResources,
  resourceAttributesEnvDetector,
  resourceFromAttributes,
  type Resource,
} from '@opentelemetry/resources';
import type { SpanExporter } from '@opentelemetry/sdk-trace';
import { backoff } from '../../../runtime/backoff';
import { SCOPE } from '../../../runtime/version';
import { withDeadline } from '../../../runtime/withDeadline';
import type { Batch, Channel } from '../outbox/Channel';
import { createExporter } from './createExporter';
import type { OtlpTarget } from './otlpTarget';
import { toReadableSpan, type EndedSpan } from './toReadableSpan';

const MAX_BATCH = 256;

/** Sends ended spans to an OTLP collector. */
export class SpanChannel implements Channel<EndedSpan> {
  readonly name = 'otlp';
  /** Halves with each failure and doubles with each success, which singles out a span that the collector cannot take. */
  batchSize = MAX_BATCH;
  readonly #exporter: SpanExporter;
  readonly #resource: Resource;

  constructor(
    private readonly target: OtlpTarget,
    attributes: Record<string, string> = {},
  ) {
    this.#exporter = createExporter(target);
    // Not OTEL_SERVICE_NAME: that names the portal.
    this.#resource = resourceFromAttributes({
      'service.name': 'throughline',
      'service.version': SCOPE.version,
    })
      .merge(detectResources({ detectors: [resourceAttributesEnvDetector] }))
      .merge(resourceFromAttributes(attributes));
  }

  async send(batch: Batch<EndedSpan>): Promise<void> {
    const { messages } = batch;
    try {
      await this.#export(messages.map(({ payload }) => payload));
      batch.done(messages);
      this.batchSize = Math.min(this.batchSize * 2, MAX_BATCH);
    } catch (error) {
      this.batchSize = Math.ceil(messages.length / 2);
      const { attempts, payload } = messages[0];
      if (!refusesContent(error)) {
        batch.postpone(messages, backoff(attempts + 3, 60_000));
        throw new Error(describe(error), { cause: error });
      }
      if (messages.length === 1)
        batch.drop(
          messages,
          `span ${payload.spanId} of trace ${payload.traceId} was refused: ${describe(error)}`,
        );
    }
  }

  /** Sends a request with no spans. Throws if the collector does not take it. */
  async probe(): Promise<void> {
    try {
      await this.#export([]);
    } catch (error) {
      throw new Error(describe(error), { cause: error });
    }
  }

  close(): void {
    // Not awaited: it waits for a collector that hangs.
    this.#exporter.shutdown().catch(() => {});
  }

  #export(spans: EndedSpan[]): Promise<void> {
    const sent = new Promise<void>((resolve, reject) =>
      this.#exporter.export(
        spans.map(span => toReadableSpan(span, this.#resource)),
        ({ code, error }) =>
          code === ExportResultCode.SUCCESS ? resolve() : reject(error),
      ),
    );
    // The exporter's own timeout is for silence, and lets a trickle go on for ever.
    return withDeadline('The export', this.target.timeoutMs + 5_000, sent);
  }
}

interface ExportError {
  /** HTTP's status, gRPC's, or the system's name for a network error. */
  code?: number | string;
  message?: string;
}

/** A wrong token or path is not the spans' fault, so they wait until it is put right. */
function refusesContent(error: unknown): boolean {
  const { code, message = '' }: ExportError = Object(error);
  if (code === grpcStatus.RESOURCE_EXHAUSTED)
    return /larger than max/.test(message);
  return [400, 413, 422, grpcStatus.INVALID_ARGUMENT].includes(Number(code));
}

/** Never the collector's own words, which may quote a header. */
function describe(error: unknown): string {
  const { code, message }: ExportError = Object(error);
  if (typeof code !== 'number') return message || code || 'the export failed';
  return code in grpcStatus
    ? `gRPC status ${grpcStatus[code]}`
    : `HTTP status ${code}`;
}
