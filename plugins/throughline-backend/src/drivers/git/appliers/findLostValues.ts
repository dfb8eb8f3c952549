import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import { placeOfValue } from '../../../model/releases/assignments';
import type { TrackedValue } from '../../../workloads/evidence/types';
import { fileFor, setVersions } from '../files/setVersions';
import type { EarlierState, Tree } from '../files/types';
import type { EditedFiles } from '../types';

/**
 * The places of those `values` that the tree `applied` does not hold. One that a rollback has undone must be as it is in `ours`,
 * which is read for no other. `assignments` are the release's, which decide which entry of a list belongs to whom.
 */
export async function findLostValues(
  { ours, applied }: { ours: Tree; applied: Tree },
  edit: EditedFiles,
  assignments: Assignment[],
  values: TrackedValue[],
): Promise<string[]> {
  const tryToSet = (tree: Tree, set: Assignment[], restore?: EarlierState[]) =>
    setVersions(tree, edit, set, restore).catch(error => {
      // The file, or the chart in it, is gone, or the file no longer parses.
      if (error instanceof StepFailure) return undefined;
      throw error;
    });

  const lost = new Set<string>();
  for (const [file, own] of Map.groupBy(values, one => fileFor(one, edit))) {
    const set = assignments.filter(one => fileFor(one, edit) === file);
    const restore = new Map<string, EarlierState>();
    for (const value of own.filter(({ undone }) => undone)) {
      const place = placeOfValue(value);
      const { earlier = [] } = (await tryToSet(ours, [...set, value])) ?? {};
      const state = earlier.find(each => each.place === place);
      if (state) restore.set(place, state);
    }
    const change = await tryToSet(applied, set, [...restore.values()]);
    for (const place of own.map(placeOfValue))
      if (!change || change.changed.includes(place)) lost.add(place);
  }
  return [...lost];
}
