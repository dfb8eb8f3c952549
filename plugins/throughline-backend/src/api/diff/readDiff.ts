import { ConflictError } from '@backstage/errors';
import type { ReleaseDiff } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import type { EngineServices } from '../../engine/EngineServices';
import {
  readPast,
  type Past,
  type PastAttempt,
} from '../../engine/promotion/readPast';
import { readRemovals } from '../../engine/promotion/readRemovals';
import { targetOf } from '../../engine/promotion/targetOf';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import { describeTime } from '../../model/policy/calendar';
import { inStage } from '../../model/releases/inStage';
import type { Release } from '../../model/releases/types';
import { lastArrival } from '../../model/rollouts/chooseRollback';
import type { PodFacts, Target } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';
import { newestOf, promotable, stageIn } from '../comparedReleases';
import type { ReadServices } from '../readStatus';
import { compare } from './compare';
import { departuresOf } from './departuresOf';
import { readManifests } from './readManifests';
import { CLUSTER_MS, readObjects } from './readObjects';

type Services = Pick<
  ReadServices,
  'store' | 'pipelines' | 'clusters' | 'clock'
> &
  Pick<EngineServices, 'renderer' | 'manifestRenderer'>;

/** Chooses the two sides that a query means, and compares them. */
export async function readDiff(
  services: Services,
  app: App,
  query: Record<string, unknown>,
  options: { showEnv: boolean },
): Promise<ReleaseDiff> {
  const { store, pipelines } = services;
  const named = (id: unknown) =>
    id === undefined ? undefined : store.releases.get(app.name, Number(id));
  const [from, to] = [await named(query.from), await named(query.to)];

  if (query.stage === undefined) {
    const release = to ?? (await newestOf(store, app));
    const before = from ?? (await store.releases.before(app.name, release.id));
    return compare(before && { release: before }, { release }, options);
  }

  const stage = String(query.stage);
  const release = to ?? (await promotable(services, app, stage, 'diff'));
  const target = todaysTarget(app, stageIn(pipelines, release, stage));
  const past = await readPast(store, { app: app.name, stage });
  const arrival = lastArrival(past);
  const before = from ?? (await named(arrival?.release));
  const arrived = arrival && (await store.rollouts.get(app.name, arrival.id));
  const { facts = arrived?.plan?.facts, doubt } = await readFacts(
    services,
    target,
  );
  const today = { stage, target, facts };
  // What runs keeps the settings and the facts that it was rendered with, so that a change of them shows.
  const place =
    arrived && arrived.release === before?.id
      ? { stage, target: arrived.target, facts: arrived.plan?.facts }
      : today;
  const { departures, notes = [] } =
    before && arrival && !from
      ? await readDepartures(store, stage, before, arrival, past)
      : {};
  const known =
    arrived && place !== today && !doubt
      ? await readObjects(
          services,
          arrived,
          { app: app.name, stage, target, snapshot: release.snapshot },
          facts,
        )
      : {};
  const old = before && { release: before, place, departures, ...known.from };
  const next = { release, place: today, ...known.to };
  const rendered = await readManifests(services, old, next);
  notes.push(
    ...[doubt, known.doubt].flatMap(note => note ?? []),
    ...rendered.notes,
  );
  const diff = {
    ...compare(
      old && { ...old, rendered: rendered.from },
      { ...next, rendered: rendered.to },
      options,
    ),
    notes: notes.length > 0 ? notes : undefined,
  };
  if (from || release.cause === 'discovery') return diff;
  // The stage may hold more than one release has, and a person may have confirmed some of this.
  const removals = await readRemovals(
    store,
    stage,
    release,
    await store.marks.of(app.name),
  );
  return { ...diff, removals: removals.length > 0 ? removals : undefined };
}

/** A cluster that is down does not keep anyone from comparing. */
async function readFacts(
  { clusters }: Services,
  { cluster, namespace, traits }: Target,
): Promise<{ facts?: PodFacts; doubt?: string }> {
  if (!traits.rendersSpecs) return {};
  try {
    const facts = clusters.podFacts(cluster).read(namespace);
    return {
      facts: await withDeadline(`Cluster ${cluster}`, CLUSTER_MS, facts),
    };
  } catch (error) {
    return {
      doubt: `The namespace's Pod Security level and the cluster's version could not be read, so a rollout's pods may differ from these: ${messageOf(error)}`,
    };
  }
}

async function readDepartures(
  store: Store,
  stage: string,
  base: Release,
  { state, finishedAt = 0 }: PastAttempt,
  { attempts, running }: Past,
): Promise<ReturnType<typeof departuresOf>> {
  // A success has seen its release in the cluster. Only a later look, or an edit, can say otherwise.
  const workloads = (running?.workloads ?? []).filter(
    ({ edits }) =>
      state !== 'Succeeded' ||
      (running?.seenAt ?? 0) > finishedAt ||
      edits?.length,
  );
  const success = attempts.find(each => each.state === 'Succeeded');
  const releases = await store.releases.getMany(
    base.app,
    [success?.release, ...workloads.map(each => each.templateRelease)].flatMap(
      id => id ?? [],
    ),
  );
  const here = (release: Release) => ({
    ...release,
    snapshot: inStage(release.snapshot, stage),
  });
  const { departures, notes } = departuresOf(
    here(base),
    workloads,
    releases.map(here),
  );
  if (running?.stale)
    notes.push(
      `The cluster cannot be read now, so this goes by what it ran at ${describeTime(running.seenAt)}.`,
    );
  return { departures, notes };
}

function todaysTarget(app: App, stage: Stage): Target {
  try {
    return targetOf(app, stage);
  } catch (error) {
    throw new ConflictError(messageOf(error));
  }
}
