const FIRST_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 30_000;

/** When a module may be called again. It is stored, since anything that happens in the stage gives each of its steps a turn. */
export interface Pacing {
  dueAt: number;
  /** How many calls in a row have had the same answer. */
  repeats: number;
}

/** `wantedAt`: the time that the module has named, if any. */
export function paceAfter(
  last: Pacing | undefined,
  now: number,
  wantedAt?: number,
): Pacing {
  const repeats = last ? last.repeats + 1 : 0;
  const wait = Math.min(FIRST_WAIT_MS * 2 ** repeats, LONGEST_WAIT_MS);
  return {
    dueAt: Math.max(wantedAt ?? now + wait, now + FIRST_WAIT_MS),
    repeats,
  };
}
