import { TraceFlags } from '@opentelemetry/api';
import {
  parseTraceparent,
  type SpanLink,
} from '@throughline/backstage-plugin-common';
import type { Snapshot } from '../releases/types';
import type { RolloutSummary } from '../rollouts/types';

/** `workloads`: those whose own traceparents stand for the whole release, as a discovered one has no other. */
export function rootLinks(
  promotedFrom: RolloutSummary[],
  snapshot: Snapshot,
  workloads: string[] = [],
): SpanLink[] {
  const links = [
    ...promotedFrom.map(({ traceId, spanId }): SpanLink => ({
      traceId,
      spanId,
      kind: 'promotion',
    })),
    ...linkTo('ci', snapshot.traceparent, snapshot.tracestate),
    ...snapshot.workloads
      .filter(({ name }) => workloads.includes(name))
      .flatMap(({ request }) =>
        linkTo('ci', request?.traceparent, request?.tracestate),
      ),
    ...snapshot.definition.context.traceLinks.flatMap(traceparent =>
      linkTo('context', traceparent),
    ),
  ];
  return links.filter(
    (link, index) =>
      index ===
      links.findIndex(
        ({ traceId, spanId }) =>
          traceId === link.traceId && spanId === link.spanId,
      ),
  );
}

export function linkTo(
  kind: SpanLink['kind'],
  traceparent: string | undefined,
  tracestate?: string,
): SpanLink[] {
  const span = parseTraceparent(traceparent, tracestate);
  if (!span) return [];
  return [
    {
      traceId: span.traceId,
      spanId: span.spanId,
      traceState: span.traceState?.serialize() || undefined,
      traceFlags:
        span.traceFlags === TraceFlags.SAMPLED ? undefined : span.traceFlags,
      kind,
    },
  ];
}
