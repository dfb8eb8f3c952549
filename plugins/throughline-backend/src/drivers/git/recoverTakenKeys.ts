import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import { StepFailure } from '@throughline/backstage-plugin-node';
import { placeOfValue } from '../../model/releases/assignments';
import { isDelivery, leavesOf } from '../../model/rollouts/tree';
import { earlierDeliveries } from '../../engine/loop/earlierDeliveries';
import { readClaims, type TakenKey } from './editVersions';
import { setVersions } from './files/setVersions';
import type { GitContext } from './GitContext';

/**
 * For a rollback over a key whose earlier state was never stored: reads that state from the commit with which this release
 * last succeeded here. None if there is no such key, or no such commit.
 */
export async function recoverTakenKeys(
  context: GitContext,
): Promise<TakenKey[]> {
  const { rollout, destination, store, gitHosts, checkouts } = context;
  const { app, stage, release } = rollout;
  const { edit } = destination;
  if (!edit) return [];
  const unknown = (await readClaims(context)).flatMap(({ own, taken, held }) =>
    Object.keys(own?.values ?? {}).filter(
      place => !held.has(place) && !taken.some(each => each.place === place),
    ),
  );
  const good =
    unknown.length > 0 &&
    (await store.rollouts.newest({ app, stage, release, state: 'Succeeded' }));
  if (!good) return [];

  const newer = (await earlierDeliveries(store, rollout))
    .filter(each => each.rollout.release > release)
    .flatMap(({ snapshot }) => assignmentsOf(snapshot));
  const assignments = unknown.flatMap(
    place => newer.find(one => placeOfValue(one) === place) ?? [],
  );
  const { root } = await store.rollouts.get(app, good.id);
  const revision = leavesOf(root)
    .filter(isDelivery)
    .findLast(step => step.revision)?.revision;
  const repo = gitHosts.repo(destination.repo);
  if (
    assignments.length === 0 ||
    !revision ||
    !(await repo.findCommit(revision))
  )
    return [];

  return checkouts.use(repo, async checkout => {
    await checkout.fetchCommit(revision);
    const tree = checkout.objects.treeOf(revision);
    const taken: TakenKey[] = [];
    for (const assignment of assignments) {
      const { earlier } = await setVersions(tree, edit, [assignment]).catch(
        error => {
          // The file, or the chart, was not there then.
          if (error instanceof StepFailure) return { earlier: [] };
          throw error;
        },
      );
      for (const was of earlier)
        taken.push({
          place: was.place,
          release: release + 1,
          sequence: rollout.sequence - 1,
          was,
          wrote: newer
            .filter(one => placeOfValue(one) === was.place)
            .map(one => ({ ...one, sequence: rollout.sequence - 1 })),
        });
    }
    return taken;
  });
}
