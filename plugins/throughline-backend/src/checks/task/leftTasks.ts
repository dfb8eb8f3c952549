import { isFinished } from '@throughline/backstage-plugin-common';
import { changedSteps } from '../../model/rollouts/changedSteps';
import { subjectOf } from '../../model/rollouts/reasons';
import { mapSteps } from '../../model/rollouts/tree';
import type {
  GroupStep,
  JobCleanup,
  LeftTask,
  Rollout,
  StageMemory,
} from '../../model/rollouts/types';

const TASKS_NAMED = 3;

/**
 * The Jobs whose steps one change to a rollout has done with. One that may still run is waited for, whatever ended
 * its step: it could be a migration.
 */
export function endedJobs(before: Rollout, after: Rollout): JobCleanup[] {
  const { cluster, namespace } = after.target;
  return changedSteps(before.root, after.root).flatMap(change => {
    const { step, before: was } = change;
    if (step.kind !== 'task' || was?.kind !== 'task' || isFinished(was.state))
      return [];
    return step.attempts.flatMap((attempt, index): JobCleanup[] => {
      const { keepForSeconds } = step;
      const job = { cluster, namespace, name: attempt.job, keepForSeconds };
      if (attempt.finishedAt !== undefined)
        return was.attempts[index]?.finishedAt === undefined
          ? [{ action: 'expire', ...job }]
          : [];
      if (!isFinished(step.state)) return [];
      const task = {
        rollout: after.id,
        step: step.id,
        subject: `${subjectOf(step).toLowerCase()} of release ${after.release}`,
        attempt,
        number: index + 1,
        reason: step.reason,
      };
      return [{ action: 'await', ...job, task }];
    });
  });
}

/** Whether a task of an ended rollout may still run in the stage. */
export function awaitsTasks({ jobs }: StageMemory): boolean {
  return jobs.some(({ action }) => action === 'await');
}

/** The stage's memory after an abort, which alone stops tasks: those of earlier rollouts too. */
export function stopTasks(memory: StageMemory): StageMemory {
  return {
    ...memory,
    jobs: memory.jobs.map(job =>
      job.action === 'await' ? { ...job, action: 'stop' } : job,
    ),
  };
}

/** Why a rollout cannot start yet, or undefined if no task of an earlier one runs. */
export function describeAwaited(jobs: JobCleanup[]): string | undefined {
  const tasks = jobs.flatMap(({ action, task }) =>
    action === 'await' && task ? [task] : [],
  );
  if (tasks.length === 0) return undefined;
  const named = tasks
    .slice(0, TASKS_NAMED)
    .map(({ subject, progress }) =>
      progress ? `${subject} (${progress})` : subject,
    );
  const more = tasks.length - named.length;
  const list = named.join(', ') + (more > 0 ? ` and ${more} more` : '');
  return `Waiting for ${list} to end. To stop ${tasks.length === 1 ? 'it' : 'them'}, abort this rollout and retry`;
}

/** What became of a left task's Job, for its step. */
export interface Sequel {
  task: LeftTask;
  /** A sentence that follows the step's reason. */
  note: string;
  warning?: string;
  log?: string;
}

/** An ended rollout's steps, with what a Job did afterwards. No state changes: their spans have been sent. */
export function withSequel(
  root: GroupStep,
  { task, note, warning }: Sequel,
): GroupStep {
  return {
    ...mapSteps(root, step =>
      step.id === task.step && step.kind === 'task'
        ? {
            ...step,
            reason: `${task.reason}. ${note}`,
            attempts: step.attempts.with(task.number - 1, task.attempt),
          }
        : step,
    ),
    warnings: warning ? [...(root.warnings ?? []), warning] : root.warnings,
  };
}
