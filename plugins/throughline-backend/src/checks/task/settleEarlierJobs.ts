import { isDeepStrictEqual } from 'node:util';
import type { Store } from '../../database/Store';
import type { HeldStage } from '../../engine/loop/HeldStage';
import { mayPass } from '../../model/errors/classify';
import { isRefusal } from '../../model/errors/KubernetesError';
import type { JobCleanup } from '../../model/rollouts/types';
import { withRoot } from '../../model/rollouts/withRoot';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';
import { cleanUpJobs, type Outcome } from './cleanUpJobs';
import { followLeftTask, type Followed } from './followLeftTask';
import { describeAwaited, withSequel, type Sequel } from './leftTasks';

/** How long an abort waits for a task's output before it stops the Job without. */
const LAST_LOOK_MS = 5_000;

/**
 * Waits for the Jobs that ended steps have left, or stops them after an abort, and records how they end.
 * It changes stored rollouts, so call it only while the stage's own is not running.
 */
export async function settleEarlierJobs(stage: HeldStage): Promise<Outcome> {
  const { memory, app } = stage.record;
  const followed = await Promise.all(
    memory.jobs.map(job => follow(stage, job)),
  );
  const jobs = followed.flatMap(({ next }) => next ?? []);
  const sequels = followed.flatMap(({ sequel }) => sequel ?? []);
  if (sequels.length > 0 || !isDeepStrictEqual(jobs, memory.jobs))
    await stage.services.store.transaction(async store => {
      await stage.save({ memory: { ...memory, jobs } }, store);
      await record(store, app, sequels);
    });

  const stopping = await cleanUpJobs(stage, 'stop');
  const unseen = followed.find(({ failure }) => failure)?.failure;
  return {
    obstacle: unseen ?? describeAwaited(jobs) ?? stopping.obstacle,
    retry: unseen !== undefined || stopping.retry,
    wakeAt: Math.min(...followed.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
}

async function follow(
  stage: HeldStage,
  job: JobCleanup,
): Promise<Followed & { failure?: string }> {
  const { clusters, clock, logger } = stage.services;
  const { task, ...cleanup } = job;
  if (!task) return { next: job };
  if (!clusters.has(job.cluster)) return {};
  try {
    const look = followLeftTask(
      clusters.namespace(job),
      stage.record,
      { ...job, task },
      clock.now(),
      () => stage.confirm(),
    );
    return await (job.action === 'stop'
      ? withDeadline('The last look', LAST_LOOK_MS, look)
      : look);
  } catch (error) {
    const cause = `Job ${job.name} in cluster ${job.cluster} cannot be read`;
    const foreseen = mayPass(error) || isRefusal(error);
    if (job.action === 'stop') {
      if (!foreseen) logError(logger, cause, error);
      return { next: cleanup };
    }
    if (!foreseen) throw error;
    // Not seeing a task is no sign that it has ended.
    return {
      next: job,
      failure: `Waiting for ${task.subject} to end. ${cause}: ${messageOf(error)}`,
    };
  }
}

async function record(
  store: Store,
  app: string,
  sequels: Sequel[],
): Promise<void> {
  for (const id of new Set(sequels.map(({ task }) => task.rollout))) {
    // Retention may have removed it.
    if ((await store.rollouts.stageOf(app, id)) === undefined) continue;
    const own = sequels.filter(({ task }) => task.rollout === id);
    const before = await store.rollouts.get(app, id);
    await store.rollouts.update(
      before,
      withRoot(before, own.reduce(withSequel, before.root)),
    );
    await store.traces.putLogs(
      id,
      own.flatMap(({ task, log }) =>
        log === undefined
          ? []
          : [{ spanId: task.step, attempt: task.number, text: log }],
      ),
    );
    store.changed();
  }
}
