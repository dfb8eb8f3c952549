import { StepFailure } from '@throughline/backstage-plugin-node';
import type { LeafReport } from '../../model/rollouts/steps';
import type { RolloutContext } from '../RolloutContext';
import type { ArrivingStep } from './types';

/** Throws once the step's time is up. */
export function keepWaiting<S extends ArrivingStep>(
  { rollout, now }: RolloutContext,
  step: S,
  cause: string,
): LeafReport<S> {
  const { namespace } = rollout.target;
  const { timeoutMs, deployer } = step;
  const deadline = (step.startedAt ?? now) + timeoutMs;
  if (now >= deadline)
    throw new StepFailure(
      `the release is not in namespace ${namespace} after ${timeoutMs / 1000} s: ${cause}. Check that ${deployer} deploys it there, and retry`,
    );
  return {
    step: {
      ...step,
      arrivedAt: undefined,
      progress: undefined,
      reason: `waiting for the release to reach namespace ${namespace}: ${cause}`,
    },
    wakeAt: deadline,
  };
}
