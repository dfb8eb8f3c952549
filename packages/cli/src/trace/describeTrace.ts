import type {
  Lineage,
  RolloutTrace,
  Span,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import { table } from '../Screen';
import { describeObjectives } from './describeObjectives';

/** One rollout's spans, as an indented table. */
export function describeTrace(
  { stage, release, state, traceId, traceUrl, spans }: RolloutTrace,
  lineage: Lineage,
): string[] {
  const depths = new Map<string | null, number>([[null, 0]]);
  const childrenOf = new Map<string | null, Span[]>();
  for (const span of spans)
    childrenOf.set(span.parentSpanId, [
      ...(childrenOf.get(span.parentSpanId) ?? []),
      span,
    ]);
  const rows = spans.flatMap(span => {
    const depth = (depths.get(span.parentSpanId) ?? 0) + 1;
    depths.set(span.spanId, depth);
    const children = childrenOf.get(span.spanId) ?? [];
    const pods = children.filter(isPod);
    // A group repeats the message of the step that failed in it, and a pod mostly that of one of its parts.
    const isRepeat = isPod(span)
      ? children.some(child => child.statusMessage === span.statusMessage)
      : children.length > pods.length;
    const notes = [
      ...(!isRepeat && span.statusMessage ? [span.statusMessage] : []),
      ...describePods(span, pods.length),
      ...span.links.map(link => describeLink(link, lineage)),
    ];
    return [
      [
        '  '.repeat(depth) + span.name,
        String(span.attributes['throughline.state']),
        duration(span),
        notes.join('; '),
      ],
      ...describeObjectives(span).map(line => ['', '', '', line]),
    ];
  });
  return [
    `${stage}: release ${release}, ${state}, trace ${traceId}`,
    ...(traceUrl ? [traceUrl] : []),
    ...table(rows),
  ];
}

function isPod({ attributes }: Span): boolean {
  return attributes['throughline.span.kind'] === 'pod';
}

/** `shown`: how many pods have a span right below this one. */
function describePods(span: Span, shown: number): string[] {
  const {
    'throughline.workload.pods': count,
    'throughline.uncut_seconds': uncut,
    'k8s.node.name': node,
  } = span.attributes;
  return [
    ...(shown > 0 && Number(count) > shown
      ? [`${shown} of ${count} pods shown`]
      : []),
    ...(isPod(span) && node ? [`on ${node}`] : []),
    ...(uncut ? [`began earlier, and took ${Number(uncut).toFixed(2)} s`] : []),
  ];
}

function describeLink(
  { kind, traceId }: SpanLink,
  { rollouts }: Lineage,
): string {
  const stage = rollouts.find(rollout => rollout.traceId === traceId)?.stage;
  return `from ${stage ?? (kind === 'ci' ? `CI trace ${traceId}` : `trace ${traceId}`)}`;
}

function duration({ startTime, endTime }: Span): string {
  return endTime
    ? `${((Date.parse(endTime) - Date.parse(startTime)) / 1000).toFixed(2)} s`
    : '';
}
