import { ROOT_CONTEXT, trace, TraceFlags } from '@opentelemetry/api';
import {
  injectContext,
  type Carrier,
} from '@throughline/backstage-plugin-common';
import { randomBytes, randomUUID } from 'node:crypto';

export const newRolloutId = (): string => randomUUID();
export const newTraceId = (): string => randomBytes(16).toString('hex');
export const newSpanId = (): string => randomBytes(8).toString('hex');

/** The annotations that carry a span. */
export function carrierOf(
  traceId: string,
  spanId: string,
): Record<string, string> {
  const context = trace.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: TraceFlags.SAMPLED,
  });
  return injectContext<Carrier>(context, {}).metadata?.annotations ?? {};
}

export function traceparentOf(traceId: string, spanId: string): string {
  return `00-${traceId}-${spanId}-01`;
}
