import { DateTime } from 'luxon';
import type { Wait } from '../promotion';
import { DAYS, type Policy, type Window } from './types';
import { DAY_MS, findClockChange, MINUTE_MS, wallClockAt } from './wallClock';

/** The freeze and the closed windows that keep a stage shut now. */
export function calendarWaits(
  { windows, freezes }: Pick<Policy, 'windows' | 'freezes'>,
  now: number,
): Wait[] {
  const waits: Wait[] = [];
  // Freezes that touch or overlap are one wait, so that the time given is when the stage thaws.
  let thaw = now;
  const active = [];
  for (const freeze of freezes.toSorted((a, b) => a.from - b.from)) {
    if (freeze.from > thaw || freeze.until <= thaw) continue;
    thaw = freeze.until;
    active.push(freeze);
  }
  if (active.length > 0) {
    const [{ reason, timeZone }] = active;
    waits.push({
      kind: 'freeze',
      message: `Frozen until ${describeTime(thaw, timeZone)}${reason ? `: ${reason}` : ''}`,
      until: thaw,
    });
  }

  const [next] = windows
    .map(window => ({ ...window, at: nextOpen(window, thaw) }))
    .sort((a, b) => a.at - b.at);
  if (next && next.at > thaw)
    waits.push({
      kind: 'window',
      message: `Outside the promotion windows until ${describeTime(next.at, next.timeZone)}`,
      until: next.at,
    });
  return waits;
}

/** `time` itself if the window is open then. It is open whenever the zone's clocks show a time in it. */
function nextOpen(window: Window, time: number): number {
  // It ends, since a window has at least one day.
  for (let now = time; ;) {
    const wall = wallClockAt(now, window.timeZone);
    const wait = nextOpenOnWall(window, wall) - wall;
    if (wait === 0) return now;
    // The clocks may be changed on the way: past the opening, or back into the window.
    const next = now + Math.min(wait, DAY_MS);
    now = findClockChange(now, next, window.timeZone) ?? next;
  }
}

function nextOpenOnWall({ days, from, until }: Window, wall: number): number {
  const sinceMidnight = (clock: string) => {
    const [hour, minute] = clock.split(':').map(Number);
    return (hour * 60 + minute) * MINUTE_MS;
  };
  // From yesterday, whose window may run past midnight.
  for (let day = (Math.floor(wall / DAY_MS) - 1) * DAY_MS; ; day += DAY_MS) {
    const { weekday } = DateTime.fromMillis(day, { zone: 'UTC' });
    const closes = day + sinceMidnight(until) + (until > from ? 0 : DAY_MS);
    if (days.includes(DAYS[weekday - 1]) && closes > wall)
      return Math.max(wall, day + sinceMidnight(from));
  }
}

export function describeWindow({
  days,
  from,
  until,
  timeZone,
}: Window): string {
  const names = DAYS.filter(day => days.includes(day)).map(
    day => day[0].toUpperCase() + day.slice(1),
  );
  const first = DAYS.findIndex(day => days.includes(day));
  const isRange =
    names.length > 2 &&
    DAYS.slice(first, first + names.length).filter(day => days.includes(day))
      .length === names.length;
  return `${isRange ? `${names[0]}-${names.at(-1)}` : names.join(', ')} ${from}-${until} ${timeZone}`;
}

export function describeTime(time: number, zone = 'UTC'): string {
  const local = DateTime.fromMillis(time, { zone, locale: 'en' });
  return `${local.toFormat(`ccc yyyy-MM-dd HH:mm${local.second ? ':ss' : ''}`)} ${zone}`;
}
