import type { Span } from '@throughline/backstage-plugin-common';
import type { Activity, Period } from './foldTime';

const GROUPS = ['rollout', 'phase', 'workload', 'hooks', 'strategy'];

export function kindOf(span: Span): string {
  return String(span.attributes['throughline.span.kind']);
}

/** A pod's span, or one of its children. */
export function isOfPod(span: Span): boolean {
  return (
    span.attributes['k8s.pod.uid'] !== undefined &&
    /^pod(-|$)/.test(kindOf(span))
  );
}

/** Whether a span does something itself, and neither only holds others nor only explains one. */
export function isStep(span: Span): boolean {
  return !GROUPS.includes(kindOf(span)) && !isOfPod(span);
}

/** The browser's clock may be behind the backend's, and a parent must not end before its children. */
export function presentOf(spans: Span[], now: number): number {
  return spans.reduce(
    (latest, span) =>
      Math.max(latest, Date.parse(span.endTime ?? span.startTime)),
    now,
  );
}

export function periodOf(span: Span, present: number): Period {
  const from = Date.parse(span.startTime);
  // Two replicas' clocks may differ.
  const to = Math.max(from, span.endTime ? Date.parse(span.endTime) : present);
  return { from, to };
}

export function activityOf(spans: Span[], present: number): Activity {
  return {
    moments: spans.flatMap(span => Object.values(periodOf(span, present))),
    work: spans
      .filter(span => isStep(span) && !span.awaitsPerson)
      .map(span => periodOf(span, present)),
  };
}
