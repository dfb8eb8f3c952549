import type { HeldStage, EngineServices } from '../../engine/loop/HeldStage';
import type { Clusters } from '../../kubernetes/Clusters';
import { mayPass } from '../../model/errors/classify';
import { isRefusal, unlessMissing } from '../../model/errors/KubernetesError';
import type { JobCleanup } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import { hasEnded } from './judgeJob';

/** With no obstacle, nothing is left to do. A Job's watch wakes the stage when it has ended. */
export interface Outcome {
  obstacle?: string;
  retry?: boolean;
  wakeAt?: number;
}

/** Works off the stage's list of Jobs to stop, or to let expire. */
export async function cleanUpJobs(
  stage: HeldStage,
  action: 'stop' | 'expire',
): Promise<Outcome> {
  const { memory } = stage.record;
  const due = memory.jobs.filter(job => job.action === action);
  const outcomes = await Promise.all(
    due.map(job => cleanUpJob(job, stage.services)),
  );
  const done = due.filter((_, index) => !outcomes[index].obstacle);
  if (done.length > 0)
    await stage.save({
      memory: {
        ...memory,
        jobs: memory.jobs.filter(job => !done.includes(job)),
      },
    });
  return {
    obstacle: outcomes.find(outcome => outcome.obstacle)?.obstacle,
    retry: outcomes.some(outcome => outcome.retry),
  };
}

async function cleanUpJob(
  job: JobCleanup,
  { clusters, settings, logger }: EngineServices,
): Promise<Outcome> {
  if (!clusters.has(job.cluster)) return {};
  const obstacle = `Waiting for Job ${job.name} of an earlier rollout to stop`;
  try {
    const namespace = clusters.namespace(job);
    if (job.action === 'expire') {
      // Only now that the result is stored: a Job that expired sooner would look lost, or be run again.
      const spec = {
        ttlSecondsAfterFinished:
          job.keepForSeconds ?? settings.tasks.keepForSeconds,
      };
      await unlessMissing(namespace.mergePatch('Job', job.name, { spec }));
      return {};
    }
    const cached = await namespace.cached('Job', job.name);
    const stopping =
      cached?.metadata.deletionTimestamp ||
      (await namespace.delete('Job', job.name, {
        propagationPolicy: 'Foreground',
      }));
    return stopping ? { obstacle } : {};
  } catch (error) {
    if (!isRefusal(error) && !mayPass(error)) throw error;
    if (isRefusal(error) && job.action === 'expire') {
      logger.warn(
        `Job ${job.name} in ${job.namespace} will not be cleaned up: ${error.message}`,
      );
      return {};
    }
    // Without the right to delete it, a Job still ends at its timeout.
    if (isRefusal(error) && !(await isRunning(job, clusters))) return {};
    return { obstacle: `${obstacle}: ${messageOf(error)}`, retry: true };
  }
}

async function isRunning(
  job: JobCleanup,
  clusters: Clusters,
): Promise<boolean> {
  const live = await clusters.namespace(job).cached('Job', job.name);
  return live !== undefined && !hasEnded(live);
}
