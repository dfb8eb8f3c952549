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
  const rows = spans.flatMap(span => {
    const depth = (depths.get(span.parentSpanId) ?? 0) + 1;
    depths.set(span.spanId, depth);
    // A group repeats the message of the step that failed in it.
    const isLeaf = !spans.some(other => other.parentSpanId === span.spanId);
    const notes = [
      ...(isLeaf && span.statusMessage ? [span.statusMessage] : []),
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
