/** The most that ten times the input may cost. */
export const MOST_RATIO = 12;

/** One limit, to be measured at its maximum and at a tenth of that. */
export interface Case {
  name: string;
  maximum: number;
  /** The size of the input, where that is not proportional to the limit. The two sides are then compared by size. */
  sizeOf?: (n: number) => number;
}

export interface Result {
  name: string;
  /** The two values of the limit. */
  at: [number, number];
  /** Their processor times. */
  ms: [number, number];
  ratio: number;
}

/** The value of the limit that gives a tenth of the largest input, or the nearest below. */
export function tenthOf({ maximum, sizeOf = n => n }: Case): number {
  let n = Math.ceil(maximum / 10);
  while (sizeOf(n + 1) <= sizeOf(maximum) / 10) n++;
  return n;
}

export function resultOf(limit: Case, ms: Result['ms']): Result {
  return {
    name: limit.name,
    at: [tenthOf(limit), limit.maximum],
    ms,
    ratio: ms[1] / ms[0],
  };
}

/** Checks that each need all earlier ones have this many names between them. */
export const denseSize = (n: number) => (n * (n + 1)) / 2;

export const times = <T>(n: number, make: (index: number) => T): T[] =>
  Array.from({ length: n }, (_, index) => make(index));
