import type { RolloutSummary } from '../rollouts/types';
import type { TakenValue } from '../stages';

const KEPT = 500;

type Position = Pick<RolloutSummary, 'release' | 'sequence'>;

/** Without those that a rollback has put back, and those of an earlier app of the same name. */
export function stillTaken<State>(
  taken: Array<TakenValue<State>>,
  rollout: Position,
  lastSuccess: Position | undefined,
): Array<TakenValue<State>> {
  const isPutBack = ({ sequence, release }: Position) =>
    lastSuccess !== undefined &&
    lastSuccess.sequence > sequence &&
    lastSuccess.release < release;
  return taken
    .filter(each => each.sequence <= rollout.sequence && !isPutBack(each))
    .slice(-KEPT);
}

/**
 * What newer releases have taken, and going back to this one must put back. Newest first, and one for each place.
 * A release that is newer itself restores nothing, since nothing is removed by omission.
 * `held`: the places that this release, or another stage, sets.
 */
export function toRestore<State>(
  taken: Array<TakenValue<State>>,
  { release }: Pick<Position, 'release'>,
  held: Set<string>,
): Array<TakenValue<State>> {
  const newer = taken.filter(
    each => each.release > release && !held.has(each.place),
  );
  return [...Map.groupBy(newer, ({ place }) => place).values()]
    .map(([first]) => first)
    .reverse();
}
