import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import { repoKey } from '../../model/repoKey';
import { stageId } from '../../model/consent';
import { placeOfValue } from '../../model/releases/assignments';
import type { Rollout } from '../../model/rollouts/types';
import type { TakenValue, ValueClaim } from '../../model/stages';
import { digest } from '../../runtime/digest';
import { fileFor } from './files/setVersions';
import { gitOf } from './stored';
import type { GitDestination } from './types';

type Claimant = Pick<Rollout, 'id' | 'app' | 'stage' | 'target' | 'decision'>;

export interface EditedFile {
  id: string;
  path: string;
}

/** Throws if another stage holds one of the keys at another value. It changes nothing. */
export async function assertKeysFree(
  store: Store,
  rollout: Claimant,
  assignments: Assignment[],
): Promise<void> {
  for (const file of filesOf(gitOf(rollout.target)))
    await claimsAfter(store, rollout, file, assignments);
}

/**
 * The stage then holds exactly these keys. Throws as `assertKeysFree` does, and then takes none. Safe to repeat.
 * `taken`: by file, what its keys held before the stage took them.
 */
export function claimKeys(
  outer: Store,
  rollout: Claimant,
  assignments: Assignment[],
  taken?: Map<string, TakenValue[]>,
): Promise<void> {
  return outer.transaction(async store => {
    for (const file of filesOf(gitOf(rollout.target))) {
      await store.valueClaims.lock(file.id);
      const claims = await claimsAfter(
        store,
        rollout,
        file,
        assignments,
        taken?.get(file.path),
      );
      await store.valueClaims.put(file.id, claims);
    }
  });
}

async function claimsAfter(
  store: Store,
  { id, app, stage, target, decision }: Claimant,
  file: EditedFile,
  assignments: Assignment[],
  taken?: TakenValue[],
): Promise<ValueClaim[]> {
  const wanted = Object.fromEntries(
    assignments
      .filter(one => fileFor(one, gitOf(target)?.edit ?? {}) === file.path)
      .map(one => [placeOfValue(one), one.value]),
  );
  const claims = await store.valueClaims.of(file.id);
  const own = claims.find(one => one.app === app && one.stage === stage);

  const conflicts: string[] = [];
  const others: ValueClaim[] = [];
  for (const other of claims.filter(one => one !== own)) {
    const values = { ...other.values };
    const contested = Object.keys(wanted).filter(
      key => key in values && values[key] !== wanted[key],
    );
    if (contested.length > 0 && !(await stillEdits(store, other, file)))
      continue;
    for (const key of contested) {
      conflicts.push(
        `${stageId(other)} holds ${key} at "${values[key]}", and this release wants "${wanted[key]}"`,
      );
      delete values[key];
    }
    others.push({ ...other, values });
  }
  // Only once, or two stages that both take over would do so in turns.
  const takesOver = decision?.takeOver && own?.rollout !== id;
  if (conflicts.length > 0 && !takesOver)
    throw new StepFailure(
      `conflict in ${file.path}: ${conflicts.join('; ')}. Agree on one value, or run "throughline retry ${app} ${stage} --take-over"`,
    );
  return [...others, { app, stage, rollout: id, values: wanted, taken }];
}

/** A claim lapses once its stage is decommissioned, or rolls out to another place. */
export async function stillEdits(
  store: Store,
  claim: ValueClaim,
  file: EditedFile,
): Promise<boolean> {
  const record = await store.stages.find(claim);
  if (!record || record.removal !== undefined) return false;
  const { target } = await store.rollouts.get(claim.app, record.rolloutId);
  return filesOf(gitOf(target)).some(({ id }) => id === file.id);
}

/** In one order for all stages, so that their locks cannot cross. */
export function filesOf(git: GitDestination | undefined): EditedFile[] {
  if (!git) return [];
  return [...new Set(Object.values(git.edit ?? {}))]
    .filter(Boolean)
    .sort()
    .map(path => ({ id: digest([repoKey(git.repo), git.branch, path]), path }));
}
