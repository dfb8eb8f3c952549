import { ConflictError } from '@backstage/errors';
import type {
  BypassRequest,
  WaitKind,
} from '@throughline/backstage-plugin-common';
import type { Standing } from '../../model/policy/assess';
import { isHeldByCalendar } from '../stages/closure';
import {
  candidateOf,
  newestRelease,
  type PromotionContext,
} from './candidates';
import { isThere, type By } from './requests';
import { readStanding } from './standing';
import { startRollout, type Promoted } from './startRollout';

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
      `${standing.barred}, so it cannot be deployed, even as a hotfix. Choose another release.`,
    );
  const removal = standing.waits.find(({ kind }) => kind === 'removal');
  if (removal)
    throw new ConflictError(
      `Release ${candidate.release.id} did not start: even a hotfix needs a confirmation before it removes something. ${removal.message}.`,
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

function obstaclesOf({ stopped, waits }: Standing): WaitKind[] {
  return [
    ...(stopped ? ['upstream' as const] : []),
    ...waits.map(({ kind }) => kind),
  ];
}
