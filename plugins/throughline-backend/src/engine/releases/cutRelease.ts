import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { App, Awaited } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import { digest } from '../../runtime/digest';
import { rehearseHosts } from '../hosts/rehearseHosts';
import { composeSnapshot } from './composeSnapshot';
import {
  asRehearsed,
  type RehearsedManifests,
} from './manifests/rehearseManifests';
import { assertWithinRate } from './rateLimit';
import { readHeritage } from './readHeritage';
import { rehearse } from './rehearse';
import type { ReleasesServices } from './ReleasesServices';

export interface Cut {
  /** Absent if there are errors. */
  release?: Release;
  problems: Problem[];
  /** All that the errors are about. */
  awaited?: Awaited;
  /** It was refused for a host, which may become free. */
  taken?: boolean;
  /** Absent if no release was created. */
  started?: BusyStage[];
}

/**
 * Stores a release and its first rollouts in the transaction `store`, so that an accepted one cannot be lost. Throws
 * `ImagesChanged` if its Manifests have to be rehearsed again.
 */
export async function cutRelease(
  services: ReleasesServices,
  store: Store,
  app: App,
  ingredients: {
    definition: AppDefinition;
    commit?: string;
    offBranch?: true;
    request: ReleaseRequest;
    rehearsed?: RehearsedManifests;
  },
  origin: Pick<Release, 'cause' | 'createdBy'>,
): Promise<Cut> {
  const { pipelines, promoter, clock } = services;
  const newest = await store.releases.newestDeployable(app.name);
  const { definition, rehearsed } = ingredients;
  const heritage = await readHeritage(
    store,
    app.name,
    definition,
    pipelines.stagesOf(definition.context.pipeline, app.name) ?? [],
  );
  const {
    snapshot: composed,
    problems,
    awaited,
  } = composeSnapshot({
    ...ingredients,
    app: app.name,
    heritage,
  });
  if (!composed) return { problems, awaited };
  const snapshot = asRehearsed(composed, rehearsed);
  if (rehearsed?.errors.length) return { problems: rehearsed.errors };
  // To name a bad image again is a decision, and takes a release of its own.
  const overrules = [
    ...heritage.workloads.values(),
    ...(heritage.containers?.values() ?? []),
    ...heritage.artifacts.values(),
  ].some(({ withheld }) => withheld);
  if (newest && !overrules && digest(snapshot) === digest(newest.snapshot))
    return { release: newest, problems: [] };
  const faults = rehearse(app, snapshot, services, newest?.snapshot);
  if (faults.length > 0) return { problems: faults };
  const hosts = await rehearseHosts(store, app, snapshot, {
    previous: newest?.snapshot,
    pipelines,
  });
  if (hosts.problems.length > 0) return hosts;

  const release = {
    app: app.name,
    id: await store.releases.nextId(app.name),
    createdAt: clock.now(),
    ...origin,
    snapshot,
  };
  if (origin.cause === 'request')
    await assertWithinRate(
      store,
      release,
      services.settings.limits.releasesPerMinute,
    );
  if (rehearsed) await store.inputs.add(app.name, rehearsed.contents);
  await store.releases.insert(release);
  if ([snapshot, ...snapshot.workloads].some(({ commit }) => commit))
    await store.commitReads.add(
      { app: app.name, release: release.id, stage: '' },
      release.createdAt,
    );
  return {
    release,
    problems,
    started: await promoter.promoteAutomatically(store, app, release),
  };
}
