import type { Part } from './partsOf';
import type { PodLetter } from './PodLetter';
import type { PodRecord } from './PodRecord';

/** By our clock. */
export interface Period {
  from: number;
  to: number;
}

/**
 * When a pod, and each of its parts, began and ended. Kubernetes cuts its times to whole seconds, so each is only the earliest
 * that is possible, and a part is put as early as its own times and the part before it allow. None ends after the wait. They
 * begin before the letter's `from` only if the pod really did.
 */
export function placeParts(
  pod: PodRecord,
  parts: Part[],
  letter: Pick<PodLetter, 'from' | 'until' | 'madeAt' | 'aheadMs'>,
  isMadeByStep: boolean,
): { whole: Period; periods: Period[] } {
  const { from, until, madeAt = from, aheadMs } = letter;
  const createdAt = pod.createdAt - aheadMs;
  const isEarlier = !isMadeByStep && createdAt + 1000 <= from;
  const start = Math.min(
    until,
    isEarlier ? createdAt : Math.max(createdAt, from, madeAt),
  );

  const place = (nodeBehindMs: number) => {
    let cursor = start;
    const periods = parts.map(({ kind, notBefore, endedAt, exactMs }) => {
      const shift = (kind === 'schedule' ? 0 : nodeBehindMs) - aheadMs;
      const begin = Math.max(cursor, (notBefore ?? -Infinity) + shift);
      if (endedAt === undefined) return { from: begin, to: Infinity };
      cursor = exactMs ? begin + exactMs : Math.max(begin, endedAt + shift);
      return { from: begin, to: cursor };
    });
    return { periods, last: Math.max(cursor, ...periods.map(p => p.from)) };
  };
  // A node has a third clock. It cannot have taken the pod up before that was scheduled, or be done after we saw that.
  const { scheduledAt = 0, admittedAt = Infinity } = pod;
  const behindMs = Math.max(0, scheduledAt - admittedAt);
  const first = place(behindMs);
  const { periods } =
    first.last > until ? place(behindMs - (first.last - until)) : first;

  const isOpen = pod.doneAt === undefined;
  const end = isOpen ? until : Math.max(start, ...periods.map(({ to }) => to));
  const whole = { from: start, to: Math.min(end, until) };
  return { whole, periods: periods.map(period => within(period, whole)) };
}

export function within(inner: Period, outer: Period): Period {
  const clamp = (time: number) =>
    Math.max(outer.from, Math.min(time, outer.to));
  return { from: clamp(inner.from), to: clamp(inner.to) };
}
