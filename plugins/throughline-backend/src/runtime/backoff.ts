/** Milliseconds to wait after the nth failure in a row: doubling from 100, with jitter so that retries spread out. */
export function backoff(failures: number, limitMs: number): number {
  return (
    Math.min(100 * 2 ** (failures - 1), limitMs) * (0.75 + Math.random() / 4)
  );
}
