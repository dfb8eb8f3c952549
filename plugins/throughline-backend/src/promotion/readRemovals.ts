import type { ReleaseRemoval } from '@throughline/backstage-plugin-common';
import type { Store } from '../database/Store';
import {
  distinctRemovals,
  removalKey,
  removalsBetween,
} from '../releases/removals';
import type { Release } from '../releases/types';
import type { Mark } from './types';

// Past this many rollouts in a row that did not succeed, only the last success is compared too.
const ATTEMPTS = 10;

/** What a release would take out of a stage, and who has agreed to that. `marks` are all of the app's. */
export async function readRemovals(
  store: Store,
  stage: string,
  release: Release,
  marks: Mark[],
): Promise<ReleaseRemoval[]> {
  const found: ReleaseRemoval[] = [];
  for (const holder of await releasesHeldBy(store, stage, release)) {
    const removals = removalsBetween(
      release.app,
      holder.snapshot.definition,
      release.snapshot.definition,
    );
    const confirmed = removals.every(({ consent }) => consent)
      ? new Set()
      : await confirmedSince(store, holder, release, marks);
    found.push(
      ...removals.map(removal =>
        !removal.consent && confirmed.has(removalKey(removal))
          ? { ...removal, consent: 'confirmed' as const }
          : removal,
      ),
    );
  }
  return distinctRemovals(found);
}

/** A confirmation from before the stage got the workload was about another removal. So was one of a pull request, or of a rejected release. */
async function confirmedSince(
  store: Store,
  holder: Release,
  { app, id }: Release,
  marks: Mark[],
): Promise<Set<string>> {
  const releasesWith = (wanted: Mark['kind']) =>
    marks.filter(({ kind }) => kind === wanted).map(({ release }) => release);
  const rejected = releasesWith('rejected');
  const between = await store.releases.getMany(
    app,
    releasesWith('confirmed').filter(
      other => other > holder.id && other < id && !rejected.includes(other),
    ),
  );
  const counting = new Set([
    id,
    ...between
      .filter(({ snapshot }) => !snapshot.offBranch)
      .map(release => release.id),
  ]);
  return new Set(
    marks
      .filter(({ release }) => counting.has(release))
      .flatMap(({ removals = [] }) => removals.map(removalKey)),
  );
}

/** Newest first: the stage's last success, and what was tried since, which may have written some of its workloads. */
async function releasesHeldBy(
  store: Store,
  stage: string,
  { app, id }: Release,
): Promise<Release[]> {
  const recent = await store.rollouts.list({ app, stage }, ATTEMPTS);
  const success = recent.findIndex(({ state }) => state === 'Succeeded');
  const rollouts = success < 0 ? recent : recent.slice(0, success + 1);
  if (success < 0 && recent.length === ATTEMPTS)
    rollouts.push(
      ...(await store.rollouts.list({ app, stage, state: 'Succeeded' }, 1)),
    );

  const held: Release[] = [];
  for (const other of new Set(rollouts.map(({ release }) => release))) {
    if (other === id) continue;
    const release = await store.releases.get(app, other);
    // What a pull request tried out here was never the branch's to keep.
    if (release.snapshot.offBranch) {
      for await (const before of store.releases.mainline(app, other)) {
        held.push(before);
        break;
      }
    } else if (release.cause !== 'discovery') held.push(release);
  }
  return held.sort((a, b) => b.id - a.id);
}
