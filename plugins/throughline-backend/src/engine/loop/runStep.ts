import { StepFailure } from '@throughline/backstage-plugin-node';
import { writingAs } from '../../kubernetes/writingAs';
import { classify } from '../../model/errors/classify';
import type { LeafReport, LeafStep } from '../../model/rollouts/steps';
import { isCheck } from '../../model/rollouts/tree';
import type { Target } from '../../model/rollouts/types';
import type { RolloutContext } from '../../workloads/RolloutContext';
import type { EngineServices } from '../EngineServices';
import type { Registries } from '../registries/Registries';

/** Whether a pause matters to a running step. */
export function mayWrite(
  registries: Registries,
  target: Target,
  step: LeafStep,
): boolean {
  // A hook is part of the deploy. A test only looks, like any other check.
  if (isCheck(step)) return (step.hook?.event ?? 'test') !== 'test';
  if (step.watches) return false;
  if (step.writtenAt === undefined) return true;
  try {
    return registries.kindOf(target, step).kind.handlesPause ?? false;
  } catch {
    // Running it says why.
    return false;
  }
}

/** Acts on one running step. An error becomes its reason, or its failure. */
export async function runStep(
  { registries, logger }: Pick<EngineServices, 'registries' | 'logger'>,
  context: RolloutContext,
  step: LeafStep,
): Promise<LeafReport> {
  const { rollout, paused, now } = context;
  try {
    if (isCheck(step) && step.fault) throw new StepFailure(step.fault);
    const { kind, destination } = registries.kindOf(rollout.target, step);
    if (
      paused &&
      !kind.handlesPause &&
      mayWrite(registries, rollout.target, step)
    )
      return { step: { ...step, reason: paused } };
    return await writingAs(
      { traceId: rollout.traceId, spanId: step.id },
      async () => kind.run({ ...context, destination }, step),
    );
  } catch (error) {
    const { reason, retry, notBefore, internal } = classify(
      error,
      rollout,
      logger,
    );
    return {
      step: retry
        ? { ...step, reason }
        : {
            ...step,
            state: 'Failed',
            reason,
            ...(internal && { internal }),
            finishedAt: now,
          },
      retry: retry && notBefore === undefined,
      wakeAt: notBefore,
    };
  }
}
