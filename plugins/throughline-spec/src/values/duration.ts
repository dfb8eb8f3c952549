const DURATION = /^(?:(\d+(?:\.\d+)?)h)?(?:(\d+(?:\.\d+)?)m)?(?:(\d+)s)?$/;

/** The seconds in a duration such as `90s` or `1h30m`; NaN if it is not one. */
export function parseDuration(text: string): number {
  const match = text === '' ? null : DURATION.exec(text);
  if (!match) return NaN;
  const [, hours = 0, minutes = 0, seconds = 0] = match;
  return Math.round(
    Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds),
  );
}

const GO_PART = /(\d+(?:\.\d*)?|\.\d+)(ms|h|m|s)/gy;
const GO_UNITS: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** As `parseDuration`, for Go's looser form, such as `1.5s` or `500ms`. Part of a second counts as a whole one. */
export function parseGoDuration(text: string): number {
  if (text === '' || text.length > 64 || text.replace(GO_PART, '') !== '')
    return NaN;
  const seconds = [...text.matchAll(GO_PART)].reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * GO_UNITS[unit],
    0,
  );
  return Math.ceil(Math.round(seconds * 1000) / 1000);
}

export function formatDuration(seconds: number): string {
  const parts = {
    h: Math.floor(seconds / 3600),
    m: Math.floor(seconds / 60) % 60,
    s: seconds % 60,
  };
  return (
    Object.entries(parts)
      .map(([unit, amount]) => (amount ? amount + unit : ''))
      .join('') || '0s'
  );
}
