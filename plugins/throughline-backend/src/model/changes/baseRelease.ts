import { lastArrival, type StagePast } from '../rollouts/chooseRollback';

/** The release that a stage runs, from which the commits of release `to` are counted. */
export function baseRelease(past: StagePast, to: number): number | undefined {
  const arrival = lastArrival(past);
  if (!arrival || arrival.state === 'Succeeded') return arrival?.release;
  // Where a rollout stopped halfway, going back takes its commits away, and going on has yet to bring them.
  if (to < arrival.release) return arrival.release;
  return past.attempts.find(({ state }) => state === 'Succeeded')?.release;
}
