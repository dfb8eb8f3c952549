import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { BusyStage } from '../../database/StageTable';
import type { Store } from '../../database/Store';
import type { App, Awaited } from '../../model/apps';
import type { Release, Snapshot } from '../../model/releases/types';
import { digest } from '../../runtime/digest';
import { rehearseHosts } from '../hosts/rehearseHosts';
import { renderingOnce } from '../rendering/renderRelease';
import { composeSnapshot } from './composeSnapshot';
import type { PinFaults } from './images/Pinning';
import { readPinner } from './images/readPinner';
import { hasFollowedCharts } from './manifests/followedCharts';
import { ImagesChanged } from './manifests/rehearseManifests';
import type { Prepared } from './prepareRelease';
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
  /** It was refused for what a registry said, or did not say, which may change. */
  images?: Omit<PinFaults, 'problems'>;
  /** Absent if no release was created. */
  started?: BusyStage[];
}

/**
 * Stores a release and its first rollouts in the transaction `store`, so that an accepted one cannot be lost. Throws
 * `ImagesChanged` if it has to be prepared again.
 */
export async function cutRelease(
  services: ReleasesServices,
  store: Store,
  app: App,
  ingredients: Prepared & {
    definition: AppDefinition;
    commit?: string;
    offBranch?: true;
    request: ReleaseRequest;
  },
  origin: Pick<Release, 'cause' | 'createdBy'>,
): Promise<Cut> {
  const { pipelines, promoter, clock } = services;
  const newest = await store.releases.newestDeployable(app.name);
  const { definition, request, rehearsed, inquiry } = ingredients;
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
  const pinner = await readPinner(services, store, app, {
    request,
    heritage,
    inquiry,
  });
  const { snapshot, warnings, ...images } = pinner.whole(composed, rehearsed);
  if (rehearsed?.errors.length) return { problems: rehearsed.errors };
  if (inquiry.hasQuestions || !hasFollowedCharts(snapshot))
    throw new ImagesChanged();
  if (images.problems.length > 0) return { problems: images.problems, images };
  // To name a bad image again is a decision, and takes a release of its own.
  const overrules = [
    ...heritage.workloads.values(),
    ...(heritage.containers?.values() ?? []),
    ...heritage.artifacts.values(),
  ].some(({ withheld }) => withheld);
  if (newest && !overrules && isSame(snapshot, newest.snapshot, request))
    return { release: newest, problems: [] };
  const render = renderingOnce();
  const faults = rehearse(app, snapshot, services, newest?.snapshot, render);
  if (faults.length > 0) return { problems: faults };
  const hosts = await rehearseHosts(store, app, snapshot, {
    previous: newest?.snapshot,
    pipelines,
    render,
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
    problems: [...problems, ...warnings],
    started: await promoter.promoteAutomatically(store, app, release),
  };
}

/** That a registry has been listed since is no reason for a release, unless the request asks for pins. */
function isSame(a: Snapshot, b: Snapshot, { pin }: ReleaseRequest): boolean {
  const [one, other] = [a, b].map(({ images = [], ...rest }) =>
    digest([rest, pin && images.filter(image => image.digest)]),
  );
  return one === other;
}
