import { isFinished } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import { wasRolledBack, type Standing } from '../../model/policy/assess';
import type { Wait } from '../../model/promotion';
import type { Release } from '../../model/releases/types';
import type { RolloutSummary } from '../../model/rollouts/types';
import { readStanding, waitsFor } from './standing';

// Past this many that cannot go, a person must name the release.
const CANDIDATES = 20;

export interface Question {
  app: App;
  stage: Stage;
  /** The newest deployable release. */
  newest: Release | undefined;
  /** The stage's newest rollout. */
  current: RolloutSummary | undefined;
  now: number;
}

export interface NextPromotion {
  release?: number;
  reason: string;
  waits?: Wait[];
  alreadyThere?: number;
}

/** What a promotion that names no release would do. */
export async function nextPromotion(
  store: Store,
  question: Question,
): Promise<NextPromotion> {
  const { stage, newest, current } = question;
  if (!stage.traits.promotable)
    return { reason: 'Something else deploys here' };
  if (!newest) return { reason: 'There is no release yet' };
  const upstream = describeUpstream(stage);
  const { id, standing, passedOver } = await chooseCandidate(
    store,
    question,
    newest,
  );
  const behind =
    passedOver ??
    (upstream
      ? `Release ${newest.id} has not passed ${upstream}`
      : 'There is no newer release');
  if (id === undefined || !standing) return { reason: behind };
  if (current?.decision?.kind === 'rollback' && isUnsuccessful(current)) {
    // To go back is no promotion. A retry, or another rollback, finishes that.
    if (id === current.release) return { reason: behind };
    if (id === current.decision.rolledBack)
      return {
        release: id,
        reason: `Release ${id} still runs here, because the rollback was aborted before it changed anything. Promote it again to keep it`,
        waits: standing.waits,
      };
  }
  if (current?.release !== id)
    return {
      release: id,
      reason: [
        `Release ${id} ${upstream ? `has passed ${upstream}` : `is the newest${passedOver ? ' that may enter' : ''}`}`,
        ...standing.removals.map(({ message }) => message),
      ].join('. '),
      waits: standing.waits,
    };
  if (isUnsuccessful(current))
    return {
      release: id,
      reason: `Release ${id} did not succeed here, and can be tried again`,
      waits: standing.waits.filter(isCalendar),
    };
  const here = `Release ${id} is ${current.state === 'Succeeded' ? 'already here' : 'rolling out'}`;
  return {
    alreadyThere: id,
    reason: id === newest.id ? here : `${here}. ${behind}`,
  };
}

function isUnsuccessful({ state }: RolloutSummary): boolean {
  return state !== 'Succeeded' && isFinished(state);
}

export function describeUpstream({ after, afterMode }: Stage): string {
  return after.join(afterMode === 'all' ? ' and ' : ' or ');
}

export function isCalendar({ kind }: Wait): boolean {
  return kind === 'window' || kind === 'freeze';
}

interface Choice {
  id?: number;
  standing?: Standing;
  /** Why a newer one that has passed the stages before is not taken. */
  passedOver?: string;
}

/** The newest that is not behind the stage. One that has soaked goes before a newer one that has not. */
async function chooseCandidate(
  store: Store,
  { app, stage, current, now }: Question,
  newest: Release,
): Promise<Choice> {
  let soaking: Choice | undefined;
  let passedOver: string | undefined;
  let below = newest.id + 1;
  for (let count = 0; count < CANDIDATES; count++) {
    const release = await offeredBelow(store, stage, newest, below, current);
    if (!release || release.id < (current?.release ?? 0)) break;
    const { id } = release;
    const standing = await readStanding(store, { app, stage, release }, now);
    if (id === current?.release)
      return (
        soaking ??
        (standing.barred
          ? { passedOver: passedOver ?? standing.barred }
          : { id, standing, passedOver })
      );
    const obstacle = wasRolledBack(
      await store.marks.of(app.name, [id]),
      id,
      stage.name,
    )
      ? `Release ${id} was rolled back here, so it is promoted again only if someone names it`
      : (standing.stopped ?? (await explainEarlierFailure(store, id, current)));
    if (obstacle) passedOver ??= obstacle;
    else if (waitsFor(standing, 'soak'))
      soaking ??= { id, standing, passedOver };
    else if (!waitsFor(standing, 'upstream'))
      return { id, standing, passedOver };
    below = id;
  }
  return soaking ?? { passedOver };
}

async function offeredBelow(
  store: Store,
  stage: Stage,
  newest: Release,
  below: number,
  current: RolloutSummary | undefined,
): Promise<Release | undefined> {
  const { app } = newest;
  const get = async (id: number | undefined) => {
    if (id === undefined || id >= below) return undefined;
    return id === newest.id ? newest : store.releases.get(app, id);
  };
  const offered =
    stage.after.length > 0
      ? await get(
          await store.rollouts.highestPassed(
            app,
            stage.after,
            stage.afterMode,
            below,
          ),
        )
      : ((await get(newest.id)) ??
        (await store.releases.newestDeployable(app, below)));
  if (!stage.fiaasApplications) return offered;
  // Such a stage follows its own Application, and is not offered another stage's.
  return offered &&
    !offered.snapshot.application &&
    offered.id >= (current?.release ?? 0)
    ? offered
    : get(current?.release);
}

/** A rollback does not mark a release that failed before it changed the stage. That one is no better a choice now. */
async function explainEarlierFailure(
  store: Store,
  release: number,
  current: RolloutSummary | undefined,
): Promise<string | undefined> {
  if (current?.decision?.kind !== 'rollback') return undefined;
  const { app, stage } = current;
  const last = await store.rollouts.newest({ app, stage, release });
  return last?.state === 'Failed' && release !== current.decision.rolledBack
    ? `Release ${release} failed here before the rollback, so it is promoted again only if someone names it`
    : undefined;
}
