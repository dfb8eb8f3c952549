import { ConflictError } from '@backstage/errors';
import {
  isFinished,
  type BypassRequest,
  type PromotionRequest,
  type WaitKind,
  type WithdrawalRequest,
} from '@throughline/backstage-plugin-common';
import type { Standing } from '../../model/policy/assess';
import type { RolloutSummary } from '../../model/rollouts/types';
import { isHeldByCalendar } from '../stages/closure';
import {
  candidateOf,
  chooseRelease,
  newestRelease,
  type PromotionContext,
} from './candidates';
import { describeUpstream } from './eligibility';
import { leaveLine } from './leaveLine';
import { settleLine, type Settled } from './line';
import { rollOutAgain } from './retry';
import { readStanding, waitsFor, type Candidate } from './standing';
import { startRollout, type Promoted } from './startRollout';

/** A request, and who made it. */
export type By<Request> = Request & { by: string };

/** An older release may have started while this one joined the line. */
export type Outcome =
  Promoted | (Settled['waiting'][number] & Pick<Promoted, 'started'>);

/** A person's promotion. A release that the policy holds back joins the stage's line. */
export async function requestPromotion(
  context: PromotionContext,
  stageName: string,
  request: By<PromotionRequest>,
): Promise<Outcome> {
  const { store, app, clock } = context;
  const key = { app: app.name, stage: stageName };
  const candidate = await chooseRelease(context, stageName, request.release);
  const { id } = candidate.release;
  const current = await store.rollouts.newest(key);
  if (current?.release === id)
    return isThere(current)
      ? { rollout: current }
      : rollOutAgain(context, current, { ...request, kind: 'retry' });
  if (
    current &&
    request.rollout !== undefined &&
    (await store.rollouts.get(app.name, request.rollout)).release !==
      current.release
  )
    throw new ConflictError(
      `${stageName} has had release ${current.release} since you looked. Look again, and promote release ${id} only if it should replace that.`,
    );

  await assertMayWait(context, candidate);
  const now = clock.now();
  const earlier = (await store.line.of(key)).find(
    ({ release }) => release === id,
  );
  const { entered, waiting } = await settleLine(context, stageName, {
    release: id,
    since: earlier?.since ?? now,
    waits: earlier?.waits ?? [],
    askers: [...new Set([...(earlier?.askers ?? []), request.by])],
    requestedAt: earlier?.requestedAt ?? now,
    reason: earlier?.reason ?? request.reason,
    takeOver: earlier?.takeOver || request.takeOver,
  });
  if (entered?.rollout.release === id) return entered;
  const place = waiting.find(({ pending }) => pending.release === id);
  // Throwing undoes that start, and the next look at the line makes it again.
  if (!place)
    throw new ConflictError(
      `Release ${entered?.rollout.release} is about to enter ${stageName}. Look again, and ask once it has.`,
    );
  if (!earlier?.askers.includes(request.by))
    await store.events.add(key, {
      time: now,
      kind: 'requested',
      message: `${request.by} asked for release ${id}${because(request.reason)}`,
    });
  return { ...place, started: entered?.started };
}

/** Throws unless time, approvals and a confirmation are all that could keep the release out. It changes nothing. */
export async function assertMayWait(
  { store, clock }: PromotionContext,
  candidate: Candidate,
): Promise<void> {
  const { stage, release } = candidate;
  const now = clock.now();
  const standing = await readStanding(store, candidate, now, {
    askers: [],
    requestedAt: now,
  });
  if (standing.stopped)
    throw new ConflictError(
      `${standing.stopped}, so it cannot go to ${stage.name}. Choose another release.`,
    );
  if (!waitsFor(standing, 'upstream')) return;
  const missing = stage.after.filter(
    name => !standing.promotedFrom.some(pass => pass.stage === name),
  );
  throw new ConflictError(
    `Release ${release.id} has not passed ${describeUpstream({ ...stage, after: missing })}, so it cannot go to ${stage.name}. Promote it there first, or choose a release that has.`,
  );
}

/** A hotfix: it waits for nothing, and the rollout records what it would have waited for. */
export async function bypass(
  context: PromotionContext,
  stageName: string,
  request: By<BypassRequest>,
): Promise<Promoted> {
  const { store, app, clock } = context;
  const candidate = await candidateOf(
    context,
    stageName,
    request.release ?? (await newestRelease(context)).id,
  );
  const current = await store.rollouts.newest({
    app: app.name,
    stage: stageName,
  });
  if (
    current?.release === candidate.release.id &&
    isThere(current) &&
    !(await isHeldByCalendar(context, current, clock.now()))
  )
    return { rollout: current };
  const standing = await readStanding(store, candidate, clock.now(), {
    askers: [request.by],
    requestedAt: request.release === undefined ? undefined : clock.now(),
  });
  if (standing.barred)
    throw new ConflictError(
      `${standing.barred}, which no bypass gets round. Choose another release.`,
    );
  const removal = standing.waits.find(({ kind }) => kind === 'removal');
  if (removal)
    throw new ConflictError(
      `A bypass removes nothing that nobody has confirmed, so release ${candidate.release.id} did not start. ${removal.message}.`,
    );
  if (standing.suspicion) throw new ConflictError(`${standing.suspicion}.`);
  const { reason, takeOver, by } = request;
  return startRollout(context, {
    ...candidate,
    promotedFrom: standing.promotedFrom,
    promotedBy: by,
    decision: {
      kind: 'bypass',
      reason,
      takeOver,
      bypassed: obstaclesOf(standing),
    },
  });
}

export async function withdraw(
  { store, app, clock }: PromotionContext,
  stage: string,
  request: By<WithdrawalRequest>,
): Promise<void> {
  const key = { app: app.name, stage };
  const waiting = (await store.line.of(key)).map(({ release }) => release);
  const id = request.release ?? theOnlyOne(waiting, `to enter ${stage}`);
  if (!waiting.includes(id))
    throw new ConflictError(`Release ${id} does not wait to enter ${stage}.`);
  await leaveLine(
    store,
    key,
    id,
    `Withdrawn by ${request.by}${because(request.reason)}`,
    clock.now(),
  );
}

/** Nobody should act on a release that they did not mean, so with several there is no default. */
export function theOnlyOne(releases: number[], waitingFor: string): number {
  if (releases.length === 1) return releases[0];
  throw new ConflictError(
    releases.length === 0
      ? `No release waits ${waitingFor}.`
      : `Releases ${releases.join(', ')} wait ${waitingFor}. Name the one that you mean.`,
  );
}

export function because(reason: string | undefined): string {
  return reason ? `: ${reason}` : '';
}

function isThere({ state }: RolloutSummary): boolean {
  return state === 'Succeeded' || !isFinished(state);
}

function obstaclesOf({ stopped, waits }: Standing): WaitKind[] {
  return [
    ...(stopped ? ['upstream' as const] : []),
    ...waits.map(({ kind }) => kind),
  ];
}
