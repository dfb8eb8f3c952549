import { firstFailure } from '../../model/rollouts/advance';
import type { TaskStep } from '../../model/rollouts/types';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../../workloads/RolloutContext';
import { settleAttempt } from './attempts';
import { observeAttempt } from './observeAttempt';
import { findOrStartJob } from './startJob';

/** Makes sure that the current attempt's Job exists, once, and reports how it is doing. Safe to repeat. */
export async function runTask(
  context: RolloutContext,
  step: TaskStep,
): Promise<StepReport> {
  const { rollout, snapshot, now } = context;
  const task = snapshot.definition.tasks.find(({ name }) => name === step.name);
  if (!task) throw new StepFailure('the release does not define it');
  const attempt = step.attempts[step.attempts.length - 1];
  if (now < attempt.notBefore) return { step, wakeAt: attempt.notBefore };

  const job = await findOrStartJob(context, step, task, attempt);
  const { verdict, trouble, log, wakeAt } = await observeAttempt(
    context.namespace,
    rollout,
    attempt,
    job,
    now,
  );
  return {
    step: settleAttempt(
      { ...step, attempts: step.attempts.with(-1, { ...attempt, trouble }) },
      task,
      verdict,
      now,
      firstFailure(rollout.root) === undefined,
    ),
    wakeAt,
    log:
      log === undefined
        ? undefined
        : { attempt: step.attempts.length, text: log },
  };
}
