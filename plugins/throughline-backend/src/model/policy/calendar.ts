import { DateTime } from 'luxon';
import type { Wait } from '../promotion';
import { DAYS, type Policy, type Window } from './types';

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

/** `time` itself if the window is open then. Its times are the wall clock's, whatever daylight saving does. */
function nextOpen(
  { days, from, until, timeZone }: Window,
  time: number,
): number {
  const today = DateTime.fromMillis(time, { zone: timeZone }).startOf('day');
  const at = (day: DateTime, clock: string) => {
    const [hour, minute] = clock.split(':').map(Number);
    return (
      hour === 24
        ? day.plus({ days: 1 }).startOf('day')
        : day.set({ hour, minute })
    ).toMillis();
  };
  // From yesterday, whose window may run past midnight. It ends, since a window has at least one day.
  for (let offset = -1; ; offset++) {
    const day = today.plus({ days: offset });
    if (!days.includes(DAYS[day.weekday - 1])) continue;
    const opens = at(day, from);
    const closes = at(until > from ? day : day.plus({ days: 1 }), until);
    if (closes > Math.max(time, opens)) return Math.max(time, opens);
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
