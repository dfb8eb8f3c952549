import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import { placeOfValue } from '../../model/releases/assignments';
import {
  stillTaken,
  toRestore,
  withWritten,
} from '../../model/releases/takenValues';
import type { DeliveryStep } from '../../model/rollouts/steps';
import type { TakenValue, ValueClaim } from '../../model/stages';
import { claimKeys, filesOf, stillEdits } from './claims';
import { setVersions } from './files/setVersions';
import type { Change, EarlierState, Tree } from './files/types';
import { findOverwritten } from './findOverwritten';
import type { GitContext } from './GitContext';
import type { EditedFiles } from './types';

export type TakenKey = TakenValue<EarlierState>;

export type VersionEdit = Change &
  Pick<DeliveryStep, 'rewrote' | 'renamedImages'> & {
    /** The places that were not restored, since somebody else has changed them. */
    left?: string[];
  };

type Context = Pick<
  GitContext,
  'rollout' | 'snapshot' | 'destination' | 'store'
>;

/** What the database knows of one edited file. */
export interface FileClaims {
  path: string;
  own?: ValueClaim;
  taken: TakenKey[];
  /** By this release, or by another stage. */
  held: Set<string>;
}

/**
 * Sets the release's values, and puts back those that only newer releases have set. It claims the keys, and stores what
 * they held, so call it before the push. Safe to repeat. `recovered`: earlier states that the database lacks.
 */
export async function editVersions(
  context: Context,
  tree: Tree,
  edit: EditedFiles,
  recovered: TakenKey[],
): Promise<VersionEdit> {
  const { rollout, snapshot, store } = context;
  const { release, sequence } = rollout;
  const assignments = assignmentsOf(snapshot);
  const files = await readClaims(context);
  for (const file of files)
    file.taken.unshift(
      ...recovered.filter(
        ({ was, place }) =>
          was.file === file.path &&
          !file.taken.some(each => each.place === place),
      ),
    );
  const values = new Map(assignments.map(one => [placeOfValue(one), one]));
  const overwrittenIn = ({ taken }: FileClaims, keys: TakenKey[]) =>
    findOverwritten(tree, edit, assignments, taken, keys);
  const restore: TakenKey[] = [];
  const left: TakenKey[] = [];
  for (const file of files) {
    // A key that is taken anew from somebody else goes back to their value, not to an older one.
    const retaken = await overwrittenIn(
      file,
      file.taken.filter(
        ({ place }) =>
          values.has(place) && !Object.hasOwn(file.own?.values ?? {}, place),
      ),
    );
    file.taken = file.taken.filter(each => !retaken.includes(each));
    const due = toRestore(file.taken, rollout, file.held);
    left.push(...(await overwrittenIn(file, due)));
    restore.push(...due.filter(each => !left.includes(each)));
  }
  const change = await setVersions(
    tree,
    edit,
    assignments,
    restore.map(({ was }) => was),
  );

  // Stored, since a repeat after the push finds nothing left to restore, and still needs evidence of it.
  for (const each of restore)
    if (change.changed.includes(each.place)) each.differed = true;
  for (const { path, own, taken } of files)
    for (const was of change.earlier)
      if (was.file === path && !Object.hasOwn(own?.values ?? {}, was.place))
        taken.push({ place: was.place, release, sequence, was, wrote: [] });
  const lastSuccess = await lastSuccessOf(context);
  // After the head was read: if a stage takes over and pushes first, this push loses, and the claim is judged again.
  await claimKeys(
    store,
    rollout,
    assignments,
    new Map(
      files.map(({ path, taken }) => [
        path,
        withWritten(taken, values, rollout, lastSuccess),
      ]),
    ),
  );

  const undone = restore
    .filter(({ differed }) => differed)
    .map(({ place }) => place);
  const { renamedImages } = change;
  return {
    ...change,
    rewrote: [...new Set([...change.changed, ...undone])],
    left: left.map(({ place }) => place),
    renamedImages:
      Object.keys(renamedImages).length > 0 ? renamedImages : undefined,
  };
}

export async function readClaims({
  rollout,
  snapshot,
  destination,
  store,
}: Context): Promise<FileClaims[]> {
  const { app, stage } = rollout;
  const lastSuccess = await lastSuccessOf({ rollout, store });
  const files: FileClaims[] = [];
  for (const file of filesOf(destination)) {
    const claims = await store.valueClaims.of(file.id);
    const own = claims.find(
      claim => claim.app === app && claim.stage === stage,
    );
    const held = new Set(assignmentsOf(snapshot).map(placeOfValue));
    const taken = stillTaken(
      (own?.taken ?? []) as TakenKey[],
      rollout,
      lastSuccess,
    );
    const dropped = [
      ...Object.keys(own?.values ?? {}),
      ...taken.map(({ place }) => place),
    ].filter(place => !held.has(place));
    for (const other of claims.filter(claim => claim !== own)) {
      const shared = dropped.filter(place =>
        Object.hasOwn(other.values, place),
      );
      if (shared.length > 0 && (await stillEdits(store, other, file)))
        for (const place of shared) held.add(place);
    }
    files.push({ path: file.path, own, taken, held });
  }
  return files;
}

function lastSuccessOf({
  rollout: { app, stage },
  store,
}: Pick<Context, 'rollout' | 'store'>) {
  return store.rollouts.newest({ app, stage, state: 'Succeeded' });
}
