import {
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type Link,
} from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import {
  parseTracestate,
  type SpanLink,
} from '@throughline/backstage-plugin-common';
import type { SpanRecord } from '../../../model/tracing/spans';
import { SCOPE } from '../../../runtime/version';

export interface EndedSpan extends SpanRecord {
  traceId: string;
  endedAt: number;
}

const STATUS = {
  unset: SpanStatusCode.UNSET,
  ok: SpanStatusCode.OK,
  error: SpanStatusCode.ERROR,
};

/** A stored span in the form that exporters take. A tracer could not be told its id. */
export function toReadableSpan(
  span: EndedSpan,
  resource: Resource,
): ReadableSpan {
  const { traceId, parentSpanId, status, statusMessage } = span;
  const contextOf = (spanId: string) => ({
    traceId,
    spanId,
    traceFlags: TraceFlags.SAMPLED,
  });
  // Replicas' clocks may differ.
  const endedAt = Math.max(span.endedAt, span.startedAt);
  const failed = status === 'error';
  return {
    name: span.name,
    kind: SpanKind.INTERNAL,
    spanContext: () => contextOf(span.spanId),
    parentSpanContext: parentSpanId ? contextOf(parentSpanId) : undefined,
    startTime: millisToHrTime(span.startedAt),
    endTime: millisToHrTime(endedAt),
    duration: millisToHrTime(endedAt - span.startedAt),
    ended: true,
    // OpenTelemetry allows a message only with an error.
    status: { code: STATUS[status], ...(failed && { message: statusMessage }) },
    attributes: {
      ...span.attributes,
      ...(!failed && statusMessage && { 'throughline.reason': statusMessage }),
    },
    links: span.links.map(toLink),
    events: [],
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

function toLink(link: SpanLink): Link {
  return {
    context: {
      traceId: link.traceId,
      spanId: link.spanId,
      traceFlags: link.traceFlags ?? TraceFlags.SAMPLED,
      traceState: parseTracestate(link.traceState),
      isRemote: link.kind !== 'promotion',
    },
    attributes: {
      'throughline.link.kind': link.kind,
      'opentracing.ref_type': 'follows-from',
    },
  };
}
