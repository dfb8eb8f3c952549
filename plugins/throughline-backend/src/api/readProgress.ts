import type { ReleaseProgress } from '@throughline/backstage-plugin-common';
import { stagesOf } from '../engine/promotion/candidates';
import { outlooksOf, type StageHistory } from '../engine/promotion/outlook';
import { readStanding } from '../engine/promotion/standing';
import type { App } from '../model/apps';
import type { Release } from '../model/releases/types';
import { waitView } from '../model/promotionViews';
import type { ReadServices } from './readStatus';
import { releaseView, rolloutView } from './views';

/** How far a release has come in each stage, and what it waits for. */
export async function readProgress(
  { store, pipelines, traceUrl, clock }: ReadServices,
  app: App,
  release: Release,
): Promise<ReleaseProgress> {
  const { id } = release;
  // One transaction, so that a rollout that starts or ends between the reads cannot look as if it had been passed over.
  const { histories, marks } = await store.snapshot(async snapshot => {
    const line = (await snapshot.line.of({ app: app.name })).filter(
      entry => entry.release === id,
    );
    const found: StageHistory[] = [];
    for (const stage of stagesOf(pipelines, release)) {
      const pending = line.find(entry => entry.stage === stage.name);
      found.push({
        stage,
        highestRelease: await snapshot.rollouts.highestRelease(
          app.name,
          stage.name,
        ),
        rollout: await snapshot.rollouts.newest({
          app: app.name,
          stage: stage.name,
          release: id,
        }),
        standing: await readStanding(
          snapshot,
          { app, stage, release },
          clock.now(),
          pending,
        ),
        inLine: pending !== undefined,
      });
    }
    return { histories: found, marks: await snapshot.marks.of(app.name, [id]) };
  });
  return {
    release: releaseView(release, marks),
    stages: outlooksOf(id, histories).map(
      ({ outlook, reason, waits }, index) => {
        const { stage, rollout } = histories[index];
        return {
          name: stage.name,
          rollout: rollout ? rolloutView(rollout, release, traceUrl) : null,
          outlook,
          reason,
          waitingFor: waits?.map(waitView),
        };
      },
    ),
  };
}
