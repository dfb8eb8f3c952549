import type { EngineServices } from '../../engine/EngineServices';
import { isShared } from '../../engine/namespaces/isShared';
import { needsClaim } from '../../engine/namespaces/judgeClaim';
import type { Place } from '../../model/places';
import type { Rollout } from '../../model/rollouts/types';
import type { Running, RunningPlace } from '../../model/running';
import type { StageRecord } from '../../model/stages';
import { askPlace, type Asker, type Blind } from './askPlace';
import type { CandidateReader } from './CandidateReader';
import { isSamePlace, type Candidate } from './candidates';
import { judgeRunning, type Judgement } from './judgeRunning';
import type { LiveReader } from './LiveReader';

export interface LookServices
  extends
    Pick<Asker['services'], 'reach'>,
    Pick<
      EngineServices,
      'store' | 'clusters' | 'pipelines' | 'clock' | 'logger'
    > {
  live: LiveReader;
  candidates: CandidateReader;
}

interface Look {
  services: LookServices;
  record: StageRecord;
  /** How long the cluster has to answer. */
  deadlineMs: number;
}

/** What a stage runs now. Where a cluster cannot be read, it keeps what `before` has. */
export async function lookAtStage(
  look: Look,
  before: Running | undefined,
): Promise<{ running: Running; overdueAt?: number; readHistory: boolean }> {
  const { services, record } = look;
  const rollout = await services.store.rollouts.get(
    record.app,
    record.rolloutId,
  );
  const newest = await services.candidates.of(rollout);
  let older: Promise<Candidate[]> | undefined;
  const history = async () => [
    newest,
    ...(await (older ??= services.candidates.before(record, rollout))),
  ];

  const known = before ? [before, ...before.leftBehind] : [];
  const { cluster, namespace, labelled } = newest;
  const last = known.find(at => isSamePlace(at, newest));
  const here: RunningPlace = {
    cluster,
    namespace,
    labelled,
    workloads: last?.workloads ?? [],
    remains: last?.remains,
  };
  const [current, ...former] = await Promise.all([
    lookHere(look, { rollout, newest, here, before }, history),
    ...formerPlaces(record, known, here).map(place =>
      lookBack(look, place, history),
    ),
  ]);
  const { state, reason, workloads, remains, release, stale } = current;
  const overdue = [current, ...former].flatMap(
    ({ overdueAt }) => overdueAt ?? [],
  );
  return {
    running: {
      ...here,
      ...{ state, reason, workloads, remains, release, stale },
      leftBehind: former.map(({ place }) => place).filter(hasAnything),
    },
    overdueAt: overdue.length > 0 ? Math.min(...overdue) : undefined,
    readHistory: older !== undefined,
  };
}

async function lookHere(
  look: Look,
  facts: {
    rollout: Rollout;
    newest: Candidate;
    here: RunningPlace;
    before?: Running;
  },
  history: () => Promise<Candidate[]>,
): Promise<Omit<Judgement, 'conclusive'> & Pick<Running, 'stale' | 'remains'>> {
  const { rollout, newest, here, before } = facts;
  const obstacle = await explainNoLook(look.services, rollout, here);
  if (obstacle) return { state: 'unknown', reason: obstacle, workloads: [] };
  const shared = () => isShared(look.services, rollout);
  // Most stages run their newest rollout and are well, and their history is then not read.
  const quick = newest.succeeded
    ? await judge(look, here, [newest], { wanted: true, shared, rollout })
    : undefined;
  const found =
    quick &&
    ('blind' in quick ||
      (quick.conclusive &&
        (quick.state !== 'degraded' || (await isWanted(look, rollout)))))
      ? quick
      : await judge(look, here, await history(), {
          wanted: await isWanted(look, rollout),
          shared,
          rollout,
        });
  if (!('blind' in found)) return found;
  const last = before && isSamePlace(before, here) ? before : undefined;
  const overdueAt = found.othersSeeUntil;
  if (last && overdueAt !== undefined) return { ...last, overdueAt };
  const { workloads, remains } = here;
  return {
    ...found.blind,
    workloads,
    remains,
    release: last?.release,
    stale: true,
  };
}

/** What is still there where the stage once was. */
async function lookBack(
  look: Look,
  place: RunningPlace,
  history: () => Promise<Candidate[]>,
): Promise<{ place: RunningPlace; overdueAt?: number }> {
  // What is in a cluster that the operator has taken away is out of reach.
  if (!place.namespace || !look.services.clusters.has(place.cluster))
    return { place: { ...place, workloads: [], remains: undefined } };
  // The settings no longer say who may use that namespace.
  const shared = async () => true;
  const found = await judge(look, place, await history(), {
    wanted: false,
    shared,
  });
  if (!('blind' in found))
    return {
      place: { ...place, workloads: found.workloads, remains: found.remains },
    };
  if (found.othersSeeUntil !== undefined)
    return { place, overdueAt: found.othersSeeUntil };
  const workloads = place.workloads.map(last => ({ ...last, ...found.blind }));
  return { place: { ...place, workloads } };
}

function judge(
  look: Look,
  place: RunningPlace,
  history: Candidate[],
  {
    wanted,
    shared,
    rollout,
  }: {
    wanted: boolean;
    shared(): Promise<boolean>;
    /** The newest, if this is its place. */
    rollout?: Rollout;
  },
): Promise<(Judgement & Pick<RunningPlace, 'remains'>) | Blind> {
  const { services, record } = look;
  const { live, clock } = services;
  const candidates = history.filter(other => isSamePlace(other, place));
  return askPlace(look, place, async () => {
    const runners = await live.read(
      record,
      place,
      candidates,
      shared,
      clock.now(),
    );
    const found = judgeRunning({
      runners,
      others:
        rollout && wanted
          ? await live.othersOf(record, rollout, clock.now())
          : undefined,
      candidates,
      wanted,
      now: clock.now(),
    });
    const isMissing = found.workloads.some(
      ({ objects }) => objects.length === 0,
    );
    if (isMissing && (await live.isDeleted(place)))
      return { ...found, reason: `Namespace ${place.namespace} was deleted` };
    if (
      wanted ||
      runners.size > 0 ||
      !place.labelled ||
      record.removal !== undefined
    )
      return found;
    const routes = await live.routesOf(record, place);
    return { ...found, remains: routes.length > 0 ? routes : undefined };
  });
}

function hasAnything({ workloads, remains }: RunningPlace): boolean {
  return workloads.length > 0 || remains !== undefined;
}

/** Where the stage was last seen to run something, and where it still has objects. */
function formerPlaces(
  { memory }: StageRecord,
  known: RunningPlace[],
  here: Place,
): RunningPlace[] {
  const all: RunningPlace[] = [
    ...known.filter(hasAnything),
    ...memory.inventory.map(ref => ({ ...ref, labelled: true, workloads: [] })),
  ].filter(place => !isSamePlace(place, here));
  return [...Map.groupBy(all, at => `${at.cluster}/${at.namespace}`)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, [{ cluster, namespace, labelled, workloads, remains }]]) => ({
      cluster,
      namespace,
      labelled,
      workloads,
      remains,
      hasHttpRoutes:
        memory.inventory.some(
          ref =>
            ref.kind === 'HTTPRoute' &&
            isSamePlace(ref, { cluster, namespace }),
        ) || undefined,
    }));
}

async function isWanted(
  { services: { store, pipelines }, record }: Look,
  { app, stage, target }: Rollout,
): Promise<boolean> {
  if (record.removal !== undefined) return false;
  const pipeline = (await store.apps.find(app))?.pipeline ?? target.pipeline;
  return (pipelines.stagesOf(pipeline, app) ?? []).some(
    ({ name }) => name === stage,
  );
}

async function explainNoLook(
  { store, clusters }: LookServices,
  { app, target, plan }: Rollout,
  { labelled }: RunningPlace,
): Promise<string | undefined> {
  if (!target.namespace) return 'The stage has no namespace';
  if (!clusters.has(target.cluster))
    return `Cluster ${target.cluster} is no longer configured`;
  // Objects without the stage's labels may be another team's, until the app has claimed their namespace.
  if (plan || labelled || !needsClaim(target)) return undefined;
  const claim = await store.namespaceClaims.find({ ...target, app });
  return claim?.state === 'held'
    ? undefined
    : `The app has no claim on namespace ${target.namespace}`;
}
