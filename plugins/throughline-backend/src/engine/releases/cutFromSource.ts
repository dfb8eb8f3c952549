import type { Problem } from '@throughline/backstage-plugin-common';
import {
  isContextOnly,
  subscriptionsOf,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { Store } from '../../database/Store';
import type { App, Awaited, SourceState } from '../../model/apps';
import { digest } from '../../runtime/digest';
import { afterPoll, hasChanged } from '../../sources/changes';
import type { Reading } from '../../sources/SourceReader';
import { isError } from '../rendering/stageProblems';
import { awaitedBy } from './awaitedBy';
import { checkAgainstApp } from './checkAgainstApp';
import { cutRelease, type Cut } from './cutRelease';
import { isOnlyDiscovered } from './isOnlyDiscovered';
import { expandManifests } from './manifests/expandManifests';
import { gatherManifests } from './manifests/gatherManifests';
import { ImagesChanged } from './manifests/rehearseManifests';
import { prepareRelease, type Prepared } from './prepareRelease';
import type { ReleasesServices } from './ReleasesServices';

/** CI often pushes an image some minutes after the commit that names it, so its owner hears of that only later. */
const REGISTRY_GRACE_MS = 20 * 60_000;

/** Stores a reading, and cuts a release if the content has changed. False if the app changed during the read. */
export async function cutFromSource(
  services: ReleasesServices,
  app: App,
  read: Reading,
): Promise<boolean> {
  const { commit } = read;
  const { divergedAt } = app.source;
  // The driver's own commits are no move of the branch.
  const isUnmoved =
    divergedAt === '' ||
    (await services.ownCommits.areAllBetween(app, divergedAt, commit));
  const source: SourceState = {
    ...app.source,
    ...(isUnmoved && { divergedAt: commit }),
    ...subscriptionsIn(services, app, read),
  };
  const gathered = await gatherManifests(services, app, read);
  if (gathered.contents && standsAsItIs(source, gathered))
    return Boolean(
      await services.store.apps.update(app, {
        source: {
          ...afterPoll(source, gathered, true),
          problems: source.problemsOfFiles ?? source.problems,
          readAt: services.clock.now(),
        },
      }),
    );
  const reading = await expandManifests(services, app, gathered, {
    routine: true,
  });
  const mayCut =
    reading.definition?.context.releaseOn === 'change' &&
    !isOnlyDiscovered(services, app, reading.definition) &&
    hasChanged(source, reading);
  const prepared = await prepareRelease(services, app, {
    ...reading,
    definition: mayCut ? reading.definition : undefined,
  });
  try {
    return await storeReading(services, app, source, reading, prepared);
  } catch (error) {
    if (error instanceof ImagesChanged) return false;
    throw error;
  }
}

/** Whether or not the files can be released: what they follow may bring the image that they lack. */
function subscriptionsIn(
  services: ReleasesServices,
  app: App,
  { definition }: Reading,
): Pick<SourceState, 'subscriptions'> {
  if (!definition) return {};
  const all = isOnlyDiscovered(services, app, definition)
    ? []
    : subscriptionsOf(definition);
  return { subscriptions: all.length > 0 ? all : undefined };
}

/** Most commits change no input, and are not worth rendering anything. */
function standsAsItIs(source: SourceState, reading: Reading): boolean {
  return (
    !hasChanged(source, reading) &&
    source.etag !== undefined &&
    source.etag.context === reading.etag?.context &&
    !(source.problemsOfFiles ?? source.problems).some(isError)
  );
}

async function storeReading(
  services: ReleasesServices,
  app: App,
  source: SourceState,
  reading: Reading,
  prepared: Prepared,
): Promise<boolean> {
  const { definition, commit } = reading;
  const started = await services.store.transaction(async store => {
    const locked = await store.apps.lock(app.name);
    if (locked.revision !== app.revision) return undefined;
    const misfits = definition ? checkAgainstApp(locked, definition) : [];
    const isNew =
      misfits.length === 0 &&
      definition?.context.releaseOn === 'change' &&
      !isOnlyDiscovered(services, app, definition) &&
      hasChanged(source, reading);
    const newest = isNew
      ? await store.releases.newestDeployable(app.name)
      : undefined;
    const cut: Cut =
      isNew &&
      (newest?.snapshot.offBranch ||
        digest(definition) !== digest(newest?.snapshot.definition ?? null))
        ? await cutRelease(
            services,
            store,
            locked,
            { definition, commit, request: {}, ...prepared },
            { cause: 'source' },
          )
        : {
            problems: [
              ...misfits,
              ...(await lostSpecs(services, store, app, definition)),
            ],
          };

    const settled =
      definition !== undefined &&
      cut.problems.every(({ severity }) => severity !== 'error');
    const problems = [
      ...(cut.awaited ? [] : cut.problems),
      ...reading.problems,
    ];
    const awaited =
      cut.awaited ?? (await awaitedRequest(services, store, app, definition));
    // With no ETag, the next poll tries the same files again.
    const etag = cut.taken || cut.images ? undefined : reading.etag;
    await store.apps.update(
      app,
      {
        source: {
          ...afterPoll(source, { ...reading, etag }, settled),
          problems,
          awaited,
          unpushed: cut.images?.unpushed,
          pipeline:
            definition && misfits.length === 0
              ? definition.context.pipeline
              : app.source.pipeline,
          definition: settled
            ? forDiscovery(services, app, definition)
            : app.source.definition,
          readAt: services.clock.now(),
        },
      },
      Date.now() + (cut.images ? REGISTRY_GRACE_MS : 0),
    );
    return cut.started ?? [];
  });
  services.wake(started ?? []);
  return started !== undefined;
}

/** Files that say `releaseOn: request` wait for their first release, whether or not they name images. */
async function awaitedRequest(
  services: Pick<ReleasesServices, 'pipelines'>,
  store: Store,
  app: App,
  definition: AppDefinition | undefined,
): Promise<Awaited | undefined> {
  const waits =
    definition?.context.releaseOn === 'request' &&
    !isOnlyDiscovered(services, app, definition) &&
    !(await store.releases.newestDeployable(app.name));
  return waits ? awaitedBy(definition) : undefined;
}

function forDiscovery(
  services: Pick<ReleasesServices, 'pipelines'>,
  app: App,
  definition: AppDefinition,
): AppDefinition | undefined {
  const stages = services.pipelines.stagesOf(
    definition.context.pipeline,
    app.name,
  );
  return isContextOnly(definition) ||
    stages?.some(({ traits }) => !traits.promotable)
    ? definition
    : undefined;
}

/** A context alone is a source only for an app that is discovered. */
async function lostSpecs(
  services: Pick<ReleasesServices, 'pipelines'>,
  store: Store,
  app: App,
  definition: AppDefinition | undefined,
): Promise<Problem[]> {
  const lost =
    definition &&
    isContextOnly(definition) &&
    !services.pipelines.isObserved(definition.context.pipeline, app.name) &&
    (await store.releases.newestDeployable(app.name));
  const fix =
    'Put its spec back or, if something else deploys it now, name a pipeline that observes.';
  return lost
    ? [{ severity: 'error', message: 'the source has no workload', fix }]
    : [];
}
