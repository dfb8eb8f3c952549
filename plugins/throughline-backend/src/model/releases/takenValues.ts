import type { Assignment } from '@throughline/backstage-plugin-spec';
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

/** Notes the values that a rollout is about to write, by place. One that has succeeded has replaced those before it. */
export function withWritten<State>(
  taken: Array<TakenValue<State>>,
  values: Map<string, Assignment>,
  { sequence }: Pick<Position, 'sequence'>,
  lastSuccess: Pick<Position, 'sequence'> | undefined,
): Array<TakenValue<State>> {
  return taken.map(each => {
    const value = values.get(each.place);
    if (!value || each !== taken.findLast(({ place }) => place === each.place))
      return each;
    const from = each.wrote.findIndex(
      one => one.sequence === lastSuccess?.sequence,
    );
    const others = each.wrote
      .slice(Math.max(0, from))
      .filter(one => one.sequence !== sequence);
    return { ...each, wrote: [...others, { ...value, sequence }] };
  });
}

/** The values of the stage's own that a place may hold, newest first. */
export function writtenTo(taken: TakenValue[], place: string): Assignment[] {
  const all = taken.flatMap(each => (each.place === place ? each.wrote : []));
  return [...new Map(all.map(one => [one.value, one])).values()].reverse();
}

/** For a step's reason. Undefined if there is no such place. */
export function explainLeft(places: string[] = []): string | undefined {
  return places.length > 0
    ? `Not restored, since somebody else has changed ${places.length > 1 ? 'them' : 'it'}: ${places.join(', ')}`
    : undefined;
}
