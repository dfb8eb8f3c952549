import { ConflictError } from '@backstage/errors';
import type { PromotionRequest } from '@throughline/backstage-plugin-common';
import { chooseRelease, type PromotionContext } from './candidates';
import { describeUpstream } from './eligibility';
import { settleLine, type Settled } from './line';
import { because, isThere, type By } from './requests';
import { rollOutAgain } from './retry';
import { readStanding, waitsFor, type Candidate } from './standing';
import type { Promoted } from './startRollout';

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
