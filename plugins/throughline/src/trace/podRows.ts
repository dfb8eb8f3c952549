import type { Span } from '@throughline/backstage-plugin-common';
import { formatDuration } from '../display/format';
import { isOfPod, kindOf } from './activityOf';

const isPod = (span: Span) => isOfPod(span) && kindOf(span) === 'pod';

/** The pods after the first of each parent and workload. The backend puts the one that explains most first. */
export function furtherPodsOf(spans: Span[]): Set<string> {
  const seen = new Set<string>();
  const further = new Set<string>();
  for (const { spanId, parentSpanId, attributes } of spans.filter(isPod)) {
    const key = `${parentSpanId}/${attributes['throughline.workload']}`;
    if (seen.has(key)) further.add(spanId);
    seen.add(key);
  }
  return further;
}

/** What a row says after its name. */
export function noteOf({ attributes }: Span): string | undefined {
  const count = attributes['throughline.workload.pods'];
  const uncut = attributes['throughline.uncut_seconds'];
  if (uncut)
    return `began earlier, and took ${formatDuration(Number(uncut) * 1000)}`;
  return count ? `${count} ${count === 1 ? 'pod' : 'pods'}` : undefined;
}
