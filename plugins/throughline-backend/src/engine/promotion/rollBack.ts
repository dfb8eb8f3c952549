import { ConflictError } from '@backstage/errors';
import {
  isFinished,
  type RollbackRequest,
} from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import { explainRejection, isFitToGoBackTo } from '../../model/policy/assess';
import type { RolloutSummary } from '../../model/rollouts/types';
import { isSetback, readSuspicion } from '../releases/setbacks';
import { newestRollout } from './abort';
import { candidateOf, type PromotionContext } from './candidates';
import { readStanding } from './standing';
import { startRollout, type Promoted } from './startRollout';

// Further back than this many successes, a person must name the release.
const SUCCESSES = 50;

/** The last success of another release than the stage's newest, that nobody has rejected or rolled back, nor any of its images. */
export async function lastGood(
  store: Store,
  { app, stage, release: leaving }: RolloutSummary,
): Promise<RolloutSummary | undefined> {
  const others = (
    await store.rollouts.list({ app, stage, state: 'Succeeded' }, SUCCESSES)
  ).filter(({ release }) => release !== leaving);
  // What was rolled back in another stage may have run well in this one.
  const marks = (await store.marks.of(app)).filter(
    mark => isSetback(mark) && [stage, ''].includes(mark.stage),
  );
  for (const other of others)
    if (
      isFitToGoBackTo(marks, other.release, stage) &&
      (marks.length === 0 ||
        !(await readSuspicion(
          store,
          await store.releases.get(app, other.release),
          marks,
        )))
    )
      return other;
  return undefined;
}

export function isAbortedRollback({
  decision,
  state,
}: RolloutSummary): boolean {
  return decision?.kind === 'rollback' && state === 'Aborted';
}

/** Goes back at once, whatever the policy. `by` is absent if a failure asked for it. */
export async function rollBack(
  context: PromotionContext,
  stage: string,
  request: RollbackRequest & { by?: string },
): Promise<Promoted> {
  const { store, app, clock } = context;
  const key = { app: app.name, stage };
  const current = await newestRollout(store, key);
  // Two people who see the same trouble must not go back two steps.
  const underWay =
    current.decision?.kind === 'rollback' && !isFinished(current.state);
  const sameTarget = (request.release ?? current.release) === current.release;
  if (underWay && sameTarget) return { rollout: current };
  if (request.release === current.release && current.state === 'Succeeded')
    return { rollout: current };
  await newestRollout(store, key, request.rollout);

  // An aborted rollback says nothing against its release. Asking again must not go back a second step.
  const wanted =
    request.release ??
    (isAbortedRollback(current) ? current.release : undefined);
  const pass = await (wanted === undefined
    ? lastGood(store, current)
    : store.rollouts.newest({
        ...key,
        release: wanted,
        state: 'Succeeded',
      }));
  if (!pass) {
    throw new ConflictError(
      request.release === undefined
        ? `There is nothing to go back to in ${stage}: no other release has succeeded there that was not rejected or rolled back. Name one, or promote a fix.`
        : `Release ${request.release} has never succeeded in ${stage}, so a rollback cannot go to it. Promote it instead.`,
    );
  }
  const candidate = await candidateOf(context, stage, pass.release);
  const rejection = explainRejection(
    await store.marks.of(app.name, [pass.release]),
  );
  if (rejection)
    throw new ConflictError(
      `${rejection}. Choose another, or undo that with "throughline reject ${app.name} ${pass.release} --undo".`,
    );

  const { by, reason, takeOver } = request;
  const time = clock.now();
  const rolledBack =
    current.release === pass.release
      ? current.decision?.rolledBack
      : current.release;
  if (current.release !== pass.release)
    await store.marks.put(app.name, {
      kind: 'rolled-back',
      release: current.release,
      stage,
      by: by ?? '',
      time,
      reason,
    });
  const { promotedFrom, removals } = await readStanding(store, candidate, time);
  return startRollout(context, {
    ...candidate,
    promotedFrom,
    // The way back must not wait for a confirmation, but nobody should be surprised.
    warnings: removals.map(({ message }) => message),
    promotedBy: by,
    decision: { kind: 'rollback', reason, takeOver, rolledBack },
  });
}
