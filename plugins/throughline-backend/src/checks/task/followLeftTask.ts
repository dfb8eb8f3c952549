import { LOG_NOT_READ, type Namespace } from '../../kubernetes/Namespace';
import type { Pod } from '../../model/objects';
import type {
  JobCleanup,
  LeftTask,
  StageKey,
} from '../../model/rollouts/types';
import type { Sequel } from './leftTasks';
import { observeAttempt, readLog } from './observeAttempt';
import { removeStuckJob } from './removeStuckJob';

export interface Followed {
  /** What is still to do with the Job, if anything. */
  next?: JobCleanup;
  /** Absent if there is nothing new to record. */
  sequel?: Sequel;
  wakeAt?: number;
}

/** Looks at the Job of a task whose step has ended, and decides what becomes of it. Its only write is to delete one that cannot start. */
export async function followLeftTask(
  namespace: Namespace,
  stage: StageKey,
  { task, ...cleanup }: JobCleanup & { task: LeftTask },
  now: number,
  confirm: () => Promise<void>,
): Promise<Followed> {
  const { uid } = task.attempt;
  const found = await namespace.find('Job', cleanup.name);
  // It was queued, or between two attempts.
  if (!found && uid === undefined) return {};
  const job =
    uid === undefined || found?.metadata.uid === uid ? found : undefined;
  const { verdict, pod, trouble, log, wakeAt } = await observeAttempt(
    namespace,
    stage,
    task.attempt,
    job,
    now,
  );
  const attempt = { ...task.attempt, uid: verdict.uid, trouble };
  const ended = { ...task, attempt: { ...attempt, finishedAt: now } };

  if (!job || verdict.outcome !== 'running') {
    const result = job ? verdict.reason : 'something deleted it';
    return {
      next: job && { ...cleanup, action: 'expire' },
      sequel: {
        task: ended,
        note: `Its Job was left to finish: ${result}`,
        warning:
          verdict.outcome === 'passed'
            ? undefined
            : `The ${task.subject} was left to finish, and failed: ${result}`,
        log,
      },
    };
  }

  const stop = (note: string, output?: string): Followed => ({
    next: { ...cleanup, action: 'stop' },
    sequel: { task: ended, note, log: output },
  });
  if (cleanup.action === 'stop')
    return stop('An abort stopped its Job', await outputSoFar(namespace, pod));
  // It has no work to lose, and the successor may be the fix for it.
  const obstacle = job.spec?.suspend ? 'it is suspended' : trouble;
  if (obstacle && (await removeStuckJob(namespace, job, confirm)))
    return stop(`Its Job was removed, as it could not start: ${obstacle}`);

  const running = { ...task, attempt, progress: verdict.reason };
  const note = `Its Job is left to finish: ${verdict.reason}. To stop it, run "throughline abort ${stage.app} ${stage.stage}"`;
  return task.progress === running.progress && log === undefined
    ? { wakeAt, next: { ...cleanup, task } }
    : {
        wakeAt,
        next: { ...cleanup, task: running },
        sequel: { task: running, note, log },
      };
}

async function outputSoFar(
  namespace: Namespace,
  pod: Pod | undefined,
): Promise<string | undefined> {
  if (pod?.status?.phase !== 'Running') return undefined;
  const log = await readLog(namespace, pod);
  return log.startsWith(LOG_NOT_READ) ? undefined : log;
}
