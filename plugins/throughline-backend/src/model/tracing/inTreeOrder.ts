import type { SpanRecord } from './spans';

/** A pod's spans are added after the steps', and have positions from here on. */
export const FIRST_POD_POSITION = 1_000_000;

/** Each span followed by its descendants, with pods among the steps by when they began. `spans` come by position. */
export function inTreeOrder(spans: SpanRecord[]): SpanRecord[] {
  const isOfPod = ({ position }: SpanRecord) => position >= FIRST_POD_POSITION;
  if (!spans.some(isOfPod)) return spans;
  const ids = new Set(spans.map(({ spanId }) => spanId));
  const childrenOf = Map.groupBy(spans, ({ parentSpanId = '' }) =>
    ids.has(parentSpanId) ? parentSpanId : '',
  );
  const below = (parent: string): SpanRecord[] => {
    const children = childrenOf.get(parent) ?? [];
    const pods = children.filter(isOfPod);
    const steps = children.filter(span => !isOfPod(span));
    const lastStart = Math.max(...pods.map(({ startedAt }) => startedAt));
    const later = steps.findIndex(({ startedAt }) => startedAt > lastStart);
    return steps
      .toSpliced(later < 0 ? steps.length : later, 0, ...pods)
      .flatMap(span => [span, ...below(span.spanId)]);
  };
  return below('');
}
