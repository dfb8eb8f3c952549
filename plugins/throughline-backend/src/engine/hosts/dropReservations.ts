import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { StageKey } from '../../model/stages';
import { usesIn } from './wantedHostsOf';

/** For a stage whose rollout was refused a host or its namespace. It keeps what it serves, and a retry claims the rest. */
export function dropReservation(
  outer: Store,
  { app, stage }: StageKey,
): Promise<void> {
  return outer.transaction(async store => {
    await store.apps.lock(app);
    await store.hostClaims.remove({ app, stage, state: 'reserved' });
  });
}

/** After a rejection, with the app locked: keeps only what its newest release that is not rejected wants. */
export async function dropRejectedReservations(
  store: Store,
  app: App,
  pipelines: Pipelines,
): Promise<void> {
  const whose = { app: app.name, state: 'reserved' } as const;
  const reserved = await store.hostClaims.of(whose);
  if (reserved.length === 0) return;
  const rejected = new Set(
    (await store.marks.of(app.name))
      .filter(({ kind }) => kind === 'rejected')
      .map(({ release }) => release),
  );
  let standing = await store.releases.newestDeployable(app.name);
  while (standing && rejected.has(standing.id))
    standing = await store.releases.newestDeployable(app.name, standing.id);
  const uses = standing && usesIn(pipelines, app, standing.snapshot);
  await store.hostClaims.replace(
    whose,
    reserved.flatMap(claim => {
      const use = uses?.get(`${claim.stage} ${claim.host}`);
      const paths = new Set(use?.paths);
      return use
        ? [{ ...claim, paths: claim.paths.filter(path => paths.has(path)) }]
        : [];
    }),
  );
}
