export const iso = (time: number): string => new Date(time).toISOString();

export const optionalIso = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : iso(time);
