import { imageVersion } from '@throughline/backstage-plugin-spec';
import type { Store } from '../database/Store';
import type { Snapshot, WorkloadVersion } from '../model/releases/types';
import type { RolloutSummary } from '../model/rollouts/types';

const ROLLOUTS_SEARCHED = 200;

/**
 * Where something else promotes, the lineage is inferred: in each of the stages, the newest rollout of the same
 * versions, one that succeeded if there is any. If they never ran there together, one for each of `changed`.
 */
export async function sameVersionsUpstream(
  store: Store,
  app: string,
  { workloads }: Snapshot,
  stages: string[],
  changed: string[] = [],
): Promise<RolloutSummary[]> {
  const found = new Set<RolloutSummary | undefined>();
  for (const stage of stages) {
    const rollouts = await store.rollouts.list(
      { app, stage },
      ROLLOUTS_SEARCHED,
    );
    const releases = await store.releases.getMany(
      app,
      rollouts.map(({ release }) => release),
    );
    const best = (wanted: WorkloadVersion[]) => {
      const holding = new Set(
        releases
          .filter(({ snapshot }) =>
            wanted.every(version =>
              snapshot.workloads.some(other => isSame(version, other)),
            ),
          )
          .map(({ id }) => id),
      );
      const same = rollouts.filter(({ release }) => holding.has(release));
      return same.find(({ state }) => state === 'Succeeded') ?? same.at(0);
    };
    const together = best(workloads);
    if (together) found.add(together);
    else
      workloads
        .filter(({ name }) => changed.includes(name))
        .forEach(version => found.add(best([version])));
  }
  return [...found].filter(rollout => rollout !== undefined);
}

function isSame(a: WorkloadVersion, b: WorkloadVersion): boolean {
  if (a.name !== b.name) return false;
  if (a.build !== undefined && b.build !== undefined)
    return a.build === b.build;
  return a.build === b.build
    ? a.image === b.image
    : imageVersion(a.image) === imageVersion(b.image);
}
