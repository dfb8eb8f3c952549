import { ConflictError } from '@backstage/errors';
import { isFinished } from '@throughline/backstage-plugin-common';
import type { RolloutSummary } from '../../model/rollouts/types';

/** A request, and who made it. */
export type By<Request> = Request & { by: string };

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

/** Whether a request for the rollout's release has nothing left to start. */
export function isThere({ state }: RolloutSummary): boolean {
  return state === 'Succeeded' || !isFinished(state);
}
