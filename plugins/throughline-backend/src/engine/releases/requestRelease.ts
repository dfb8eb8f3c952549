import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import {
  formatProblem,
  type Problem,
  type ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Release } from '../../model/releases/types';
import type { Slots } from '../../runtime/Slots';
import { afterRequest } from '../../sources/changes';
import { isOnBranch } from '../../sources/isOnBranch';
import { SourceError } from '../../sources/SourceError';
import { checkAgainstApp } from './checkAgainstApp';
import { checkRequest } from './checkRequest';
import { expandManifests } from './manifests/expandManifests';
import { gatherManifests, type Gathered } from './manifests/gatherManifests';
import { ImagesChanged } from './manifests/rehearseManifests';
import { prepareRelease, type Prepared } from './prepareRelease';
import { ReleaseRefusal } from './ReleaseRefusal';
import { echoWarning, releaseBefore } from './ownCommits';
import { cutRelease } from './cutRelease';
import { isOnlyDiscovered } from './isOnlyDiscovered';
import type { ReleasesServices } from './ReleasesServices';

const REHEARSALS = 10;

export interface RequestedRelease {
  release: Release;
  created: boolean;
  warnings: Problem[];
}

export interface Asker {
  origin: Pick<Release, 'cause' | 'createdBy'>;
  /** Runs in the transaction, with the app locked. If it throws, no release is cut. */
  confirm?(store: Store, app: App, definition: AppDefinition): Promise<void>;
}

/**
 * Cuts the release that CI, a person or a new tag asks for, or gives the one that the request repeats. Requests with Manifests take
 * `turns`, since each would outdate the rehearsal of the others.
 */
export async function requestRelease(
  services: ReleasesServices,
  app: App,
  request: ReleaseRequest,
  { origin, confirm }: Asker,
  turns: Slots,
): Promise<RequestedRelease> {
  checkRequest(request);
  const { idempotencyKey: key } = request;
  const repeat = (store: Store) =>
    key === undefined ? undefined : store.releases.findByKey(app.name, key);
  // First without the source: a repeat gets its answer even if the repo is down or broken by now.
  const known = await repeat(services.store);
  if (known) return { release: known, created: false, warnings: [] };

  const reading = await read(services, app, request);
  const { definition, problems } = reading;
  if (!definition) throw new ReleaseRefusal(app.name, problems);
  if (isOnlyDiscovered(services, app, definition)) {
    throw new ConflictError(
      `Something else deploys ${app.name}, and its releases are discovered. To run its checks again, use "throughline retry ${app.name} STAGE".`,
    );
  }
  const echoed = await releaseBefore(services, app, reading.commit);
  if (echoed && request.commit !== undefined)
    return {
      release: echoed,
      created: false,
      warnings: [echoWarning(echoed), ...problems],
    };
  // The driver's own commits alone must not make a request differ from the newest release.
  const commit = echoed?.snapshot.commit ?? reading.commit;
  const offBranch =
    request.commit === undefined ||
    (await isOnBranch(services, app, reading.commit ?? request.commit))
      ? undefined
      : true;
  const cutIn = async (store: Store, prepared: Prepared) => {
    const locked = await store.apps.lock(app.name);
    if (locked.life === 'decommissioning')
      throw new ConflictError(
        `${app.name} is being decommissioned. Wait until that is done.`,
      );
    await confirm?.(store, locked, definition);
    const repeated = await repeat(store);
    if (repeated) return { release: repeated, started: undefined };
    const misfits = checkAgainstApp(locked, definition);
    if (misfits.length > 0) throw new ReleaseRefusal(app.name, misfits);
    const cut = await cutRelease(
      services,
      store,
      locked,
      { definition, commit, offBranch, request, ...prepared },
      origin,
    );
    if (cut.images?.isOutage)
      throw new ServiceUnavailableError(
        [
          `No release of ${app.name} was cut. Try again, or name each new image with its digest.`,
          ...cut.problems.map(({ message }) => message),
        ].join('\n'),
      );
    if (!cut.release)
      throw new ReleaseRefusal(app.name, cut.problems, cut.awaited);
    if (key !== undefined) await store.releases.addKey(cut.release, key);
    // This also outdates any read that is in flight.
    if (cut.started)
      await store.apps.update(locked, {
        life: 'active',
        source: afterRequest(locked.source, reading),
      });
    return {
      release: cut.release,
      started: cut.started,
      warnings: cut.problems,
    };
  };
  const attempt = async () => {
    const prepared = await prepareRelease(services, app, reading, request);
    return services.store.transaction(store => cutIn(store, prepared));
  };
  const {
    release,
    started,
    warnings = [],
  } = await (reading.contents
    ? turns.run(app.name, () => untilImagesStay(app, attempt))
    : untilImagesStay(app, attempt));
  services.wake(started ?? []);
  return {
    release,
    created: started !== undefined,
    warnings: [...warnings, ...problems],
  };
}

async function untilImagesStay<T>(
  app: App,
  attempt: () => Promise<T>,
): Promise<T> {
  for (let attempts = 0; attempts < REHEARSALS; attempts++)
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ImagesChanged)) throw error;
    }
  throw new ServiceUnavailableError(
    `Other releases of ${app.name} kept coming while this one was prepared. Try again.`,
  );
}

async function read(
  services: ReleasesServices,
  app: App,
  { commit, artifacts }: ReleaseRequest,
): Promise<Gathered> {
  try {
    const reading = await services.reader.read(app, commit);
    const gathered = await gatherManifests(services, app, reading, artifacts);
    return await expandManifests(services, app, gathered, { routine: false });
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    throw error.transient
      ? new ServiceUnavailableError(formatProblem(error.problem))
      : new ReleaseRefusal(app.name, [error.problem]);
  }
}
