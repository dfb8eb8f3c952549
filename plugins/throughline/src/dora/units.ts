import type { Dora } from '@throughline/backstage-plugin-common';

export type Units = NonNullable<Dora['units']>;

/** For a reply that names none. */
export const PLAIN_UNITS: Units = {
  frequency: 'week',
  leadTime: 'hour',
  recoveryTime: 'hour',
};

const DAYS = { day: 1, week: 7, month: 30 };
const SECONDS = { second: 1, minute: 60, hour: 3_600, day: 86_400 };

export function formatFrequency(
  perDay: number,
  unit: Units['frequency'],
): string {
  return `${round(perDay * DAYS[unit])} a ${unit}`;
}

export function formatTime(
  seconds: number | undefined,
  unit: Units['leadTime'],
): string | undefined {
  if (seconds === undefined) return undefined;
  const figure = round(seconds / SECONDS[unit]);
  return `${figure} ${unit}${figure === '1' ? '' : 's'}`;
}

/** A unit that suits one stage can be large for another, whose figure must not then read as none. */
function round(value: number): string {
  if (value > 0 && value < 0.1) return 'under 0.1';
  return value.toLocaleString('en', {
    maximumFractionDigits: value < 10 ? 1 : 0,
  });
}
