import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { Changes } from '../../engine/changes/Changes';
import { sidesInStage } from '../../engine/changes/sides';
import { stagesOf } from '../../engine/promotion/candidates';
import type { StageKey } from '../../model/stages';

const WAIT_MS = 10_000;

/** Asks the Git host before an approval is judged, since that happens in a transaction. With no release, for all in line. */
export async function readAuthorsAhead(
  {
    store,
    pipelines,
    changes,
  }: { store: Store; pipelines: Pipelines; changes: Changes },
  key: StageKey,
  id: number | undefined,
): Promise<void> {
  const ids =
    id === undefined
      ? (await store.line.of(key)).map(({ release }) => release)
      : [id];
  for (const release of await store.releases.getMany(key.app, ids)) {
    const stage = stagesOf(pipelines, release).find(
      ({ name }) => name === key.stage,
    );
    if (stage?.policy.approvals?.excludeAuthors)
      await changes.read(
        await sidesInStage(store, key.stage, release),
        WAIT_MS,
      );
  }
}
