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
  const held = await releasesHeldBy(store, stage, release);
  return distinctRemovals(
    held.flatMap(holder => {
      // A confirmation from before the stage got the workload was about another removal.
      const confirmed = new Set(
        marks
          .filter(
            mark =>
              mark.release === release.id ||
              (mark.release > holder.id && mark.release < release.id),
          )
          .flatMap(({ removals = [] }) => removals.map(removalKey)),
      );
      return removalsBetween(
        release.app,
        holder.snapshot.definition,
        release.snapshot.definition,
      ).map(removal =>
        !removal.consent && confirmed.has(removalKey(removal))
          ? { ...removal, consent: 'confirmed' as const }
          : removal,
      );
    }),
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
