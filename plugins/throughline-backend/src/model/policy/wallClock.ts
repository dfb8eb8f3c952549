import { IANAZone } from 'luxon';

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** What the zone's clocks show at an instant, as the instant at which UTC's clocks show the same. */
export function wallClockAt(time: number, zone: string): number {
  return time + Math.round(IANAZone.create(zone).offset(time) * MINUTE_MS);
}

/** The instant in (`after`, `until`] at which the clocks are changed, if they are. It takes them to change once at most. */
export function findClockChange(
  after: number,
  until: number,
  zone: string,
): number | undefined {
  const offsetAt = (time: number) => wallClockAt(time, zone) - time;
  const offset = offsetAt(after);
  if (offsetAt(until) === offset) return undefined;
  let [before, changed] = [after, until];
  while (changed - before > 1) {
    const middle = Math.floor((before + changed) / 2);
    if (offsetAt(middle) === offset) before = middle;
    else changed = middle;
  }
  return changed;
}

/** An instant, or with `onWall` a reading of the clocks. */
export interface Boundary {
  time: number;
  onWall: boolean;
}

/** The periods between two boundaries. One in a repeated hour is passed twice, and a skipped hour has no period. */
export function periodsBetween(
  from: Boundary,
  until: Boundary,
  zone: string,
): Array<{ from: number; until: number }> {
  const hasPassed = ({ time, onWall }: Boundary, now: number) =>
    (onWall ? wallClockAt(now, zone) : now) >= time;
  const turns = [from, until]
    .flatMap(boundary => turnsOf(boundary, zone))
    .sort((a, b) => a - b);
  const periods: Array<{ from: number; until: number }> = [];
  let start: number | undefined;
  for (const turn of turns) {
    if (hasPassed(from, turn) && !hasPassed(until, turn)) start ??= turn;
    else if (start !== undefined) {
      periods.push({ from: start, until: turn });
      start = undefined;
    }
  }
  return periods;
}

/** The instants at which the clocks may pass a boundary, in either direction. */
function turnsOf({ time, onWall }: Boundary, zone: string): number[] {
  if (!onWall) return [time];
  const around = [time - DAY_MS, time + DAY_MS] as const;
  return [
    ...around.map(near => time - (wallClockAt(near, zone) - near)),
    findClockChange(...around, zone) ?? [],
  ].flat();
}
