import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import { placeOfValue } from '../../model/releases/assignments';
import { writtenTo } from '../../model/releases/takenValues';
import type { TakenValue } from '../../model/stages';
import { setVersions } from './files/setVersions';
import type { EarlierState, Tree } from './files/types';
import type { EditedFiles } from './types';

/**
 * Those of `keys` that hold neither a value that the stage wrote, nor their earlier one. `taken` has all of their file's.
 * `assignments` are the release's, which decide which entry of a list belongs to whom.
 */
export async function findOverwritten<Key extends TakenValue<EarlierState>>(
  tree: Tree,
  edit: EditedFiles,
  assignments: Assignment[],
  taken: Key[],
  keys: Key[],
): Promise<Key[]> {
  async function isIntact({ place, was }: Key): Promise<boolean> {
    const others = assignments.filter(one => placeOfValue(one) !== place);
    const changesNothing = (set: Assignment[], restore?: EarlierState[]) =>
      setVersions(tree, edit, set, restore).then(
        ({ changed }) => !changed.includes(place),
        error => {
          if (error instanceof StepFailure) return false;
          throw error;
        },
      );
    for (const value of writtenTo(taken, place))
      if (await changesNothing([...others, value])) return true;
    return changesNothing(others, [was]);
  }

  const overwritten: Key[] = [];
  for (const key of keys) if (!(await isIntact(key))) overwritten.push(key);
  return overwritten;
}
