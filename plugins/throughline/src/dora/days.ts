import type { Dora, StageDora } from '@throughline/backstage-plugin-common';

const DAY_MS = 86_400_000;

export type Day = StageDora['days'][number];

/** Every UTC day that the window touches: the API leaves out those with no deployment. */
export function everyDay(
  { since, until }: Pick<Dora, 'since' | 'until'>,
  days: Day[],
): Day[] {
  const [first, last] = [since, until].map(time =>
    Math.floor(Date.parse(time) / DAY_MS),
  );
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const date = new Date((first + index) * DAY_MS).toISOString().slice(0, 10);
    return (
      days.find(day => day.date === date) ?? {
        date,
        deployments: 0,
        failures: 0,
      }
    );
  });
}

/** A round top for an axis, whose half is a whole number too. */
export function axisTop(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, highest / 2)));
  return Math.max(1, Math.ceil(highest / 2 / unit)) * unit * 2;
}

export function formatDay(date: string): string {
  return new Date(date).toLocaleDateString('en', {
    month: 'short',
    day: 'numeric',
    timeZone: 'UTC',
  });
}
