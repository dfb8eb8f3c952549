import type { EngineServices } from '../../engine/EngineServices';
import { needsClaim } from '../../engine/namespaces/judgeClaim';
import { describeInternalError, mayPass } from '../../model/errors/classify';
import { hasCode, KubernetesError } from '../../model/errors/KubernetesError';
import type { Place, Rollout } from '../../model/rollouts/types';
import type { Condition, Running, RunningPlace } from '../../model/running';
import type { StageRecord } from '../../model/stages';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';
import type { CandidateReader } from './CandidateReader';
import { isSamePlace, type Candidate } from './candidates';
import { judgeRunning, type Judgement } from './judgeRunning';
import type { LiveReader } from './LiveReader';

export interface LookServices extends Pick<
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
): Promise<{ running: Running; overdueAt?: number }> {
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
  const here: RunningPlace = {
    cluster,
    namespace,
    labelled,
    workloads: known.find(at => isSamePlace(at, newest))?.workloads ?? [],
  };
  const [current, ...former] = await Promise.all([
    lookHere(look, { rollout, newest, here, before }, history),
    ...formerPlaces(record, known, here).map(place =>
      lookBack(look, place, history),
    ),
  ]);
  const { state, reason, workloads, release, stale, overdueAt } = current;
  return {
    running: {
      ...here,
      ...{ state, reason, workloads, release, stale },
      leftBehind: former.filter(place => place.workloads.length > 0),
    },
    overdueAt,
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
): Promise<Omit<Judgement, 'conclusive'> & Pick<Running, 'stale'>> {
  const { rollout, newest, here, before } = facts;
  const obstacle = await explainNoLook(look.services, rollout, here);
  if (obstacle) return { state: 'unknown', reason: obstacle, workloads: [] };
  // Most stages run their newest rollout, and their history is then not read.
  const quick = newest.succeeded
    ? await judge(look, here, [newest], true)
    : undefined;
  const found =
    quick && ('blind' in quick || quick.conclusive)
      ? quick
      : await judge(look, here, await history(), await isWanted(look, rollout));
  return 'blind' in found
    ? {
        ...found.blind,
        workloads: here.workloads,
        release:
          before && isSamePlace(before, here) ? before.release : undefined,
        stale: true,
      }
    : found;
}

/** What still runs where the stage once was. */
async function lookBack(
  look: Look,
  place: RunningPlace,
  history: () => Promise<Candidate[]>,
): Promise<RunningPlace> {
  // What is in a cluster that the operator has taken away is out of reach.
  if (!place.namespace || !look.services.clusters.has(place.cluster))
    return { ...place, workloads: [] };
  const found = await judge(look, place, await history(), false);
  return {
    ...place,
    workloads:
      'blind' in found
        ? place.workloads.map(last => ({ ...last, ...found.blind }))
        : found.workloads,
  };
}

async function judge(
  look: Look,
  place: RunningPlace,
  history: Candidate[],
  wanted: boolean,
): Promise<Judgement | { blind: Condition }> {
  const { services, record, deadlineMs } = look;
  const candidates = history.filter(other => isSamePlace(other, place));
  try {
    const runners = await withDeadline(
      'Its answer',
      deadlineMs,
      services.live.read(record, place, candidates),
    );
    const now = services.clock.now();
    return judgeRunning({ runners, candidates, wanted, now });
  } catch (error) {
    return { blind: explainBlindness(look, place, error) };
  }
}

/** Where the stage was last seen to run something, and where it still has objects. */
function formerPlaces(
  { memory }: StageRecord,
  known: RunningPlace[],
  here: Place,
): RunningPlace[] {
  const all: RunningPlace[] = [
    ...known.filter(({ workloads }) => workloads.length > 0),
    ...memory.inventory.map(ref => ({ ...ref, labelled: true, workloads: [] })),
  ].filter(place => !isSamePlace(place, here));
  return [...Map.groupBy(all, at => `${at.cluster}/${at.namespace}`)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, [{ cluster, namespace, labelled, workloads }]]) => ({
      cluster,
      namespace,
      labelled,
      workloads,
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

function explainBlindness(
  { services, record }: Look,
  { cluster, namespace }: Place,
  error: unknown,
): Condition {
  if (!mayPass(error) && !(error instanceof KubernetesError)) {
    const what = `The health of ${record.app}:${record.stage} cannot be judged`;
    logError(services.logger, what, error);
    return {
      state: 'unknown',
      reason: `${what}: ${describeInternalError(error)}`,
    };
  }
  return error instanceof Error && hasCode(error.cause, 403)
    ? {
        state: 'unknown',
        reason: `Throughline may not read namespace ${namespace}`,
      }
    : {
        state: 'unreachable',
        reason: `Cluster ${cluster} cannot be reached: ${messageOf(error)}`,
      };
}
