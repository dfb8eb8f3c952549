import type { LeafStep } from '../../model/rollouts/types';
import type { StepReport } from '../../workloads/RolloutContext';

/** The answers, by step id, of the running tasks that must wait because the stage has as many Jobs as it may. */
export function queueTasks(
  running: LeafStep[],
  limit: number,
  now: number,
): Map<string, StepReport> {
  const due = running.flatMap(step => {
    const attempt = step.kind === 'task' ? step.attempts.at(-1) : undefined;
    return attempt && attempt.notBefore <= now
      ? [{ step, hasJob: attempt.uid !== undefined }]
      : [];
  });
  const room = Math.max(0, limit - due.filter(({ hasJob }) => hasJob).length);
  const reason = `queued, as the stage may run only ${limit} ${limit === 1 ? 'task' : 'tasks'} at once (throughline.limits.jobsPerStage)`;
  return new Map(
    due
      .filter(({ hasJob }) => !hasJob)
      .slice(room)
      .map(({ step }) => [step.id, { step: { ...step, reason } }]),
  );
}
