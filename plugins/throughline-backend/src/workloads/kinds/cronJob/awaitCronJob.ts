import { StepFailure } from '@throughline/backstage-plugin-node';
import { preconditionOf } from '../../../kubernetes/Namespace';
import type { LiveObject } from '../../../model/objects';
import type { LeafReport } from '../../../model/rollouts/steps';
import type { PodGroup } from '../../../model/tracing/podGroups';
import type { ReadinessContext } from '../../RolloutContext';
import type { AwaitingStep, WrittenWorkload } from '../types';
import { probeImages } from './probeImages';
import { pullProbeNameOf } from './pullProbe';
import { explainStuck, withMountWaits } from '../jobRuns';
import { describeSchedule, isCurrent, runsOf } from './runs';

/** Done once the cluster has the CronJob and can pull its images. Its next run may be a month away. */
export async function awaitCronJob<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  { plan, object }: WrittenWorkload,
): Promise<LeafReport<S>> {
  const { rollout, paused, now } = context;
  const { ownsObjects } = rollout.target.traits;
  const doubts: string[] = [];
  if (ownsObjects && !plan.unchanged) {
    if (paused)
      return { step: { ...step, probedAt: undefined, reason: paused } };
    const { probedAt = now } = step;
    const probe = await probeImages(context, object, probedAt);
    if (probe.outcome === 'failed') throw new StepFailure(probe.cause);
    if (probe.outcome === 'waiting')
      return {
        step: {
          ...step,
          probedAt,
          podGroups: [probePodsOf(object, rollout.id)],
          reason: 'checking that its images can be pulled',
        },
        wakeAt: probe.wakeAt,
      };
    if (probe.outcome === 'unknown')
      doubts.push(`its images were not checked: ${probe.cause}`);
  }
  const removed =
    ownsObjects && !paused ? await removeStuckRuns(context, object) : [];
  const reason = [
    `${plan.unchanged ? 'unchanged, ' : ''}${describeSchedule(object)}`,
    ...removed.map(name => `removed Job ${name}, which could not start`),
    ...doubts,
  ].join('; ');
  return { step: { ...step, state: 'Succeeded', reason, finishedAt: now } };
}

function probePodsOf(cronJob: LiveObject, rolloutId: string): PodGroup {
  const name = pullProbeNameOf(cronJob, rolloutId);
  const labels = { 'batch.kubernetes.io/job-name': name };
  return {
    kind: 'Job',
    name,
    labels,
    isExact: true,
    onlyPulls: true,
    count: 1,
  };
}

/** An earlier release's run that cannot start would hold off every run of the release that mends it, until its timeout. */
async function removeStuckRuns(
  { rollout, namespace, confirm, now }: ReadinessContext,
  cronJob: LiveObject,
): Promise<string[]> {
  const earlier = runsOf(
    cronJob,
    await namespace.cachedOfStage('Job', rollout),
    await namespace.cachedOfStage('Pod', rollout),
  ).filter(run => !isCurrent(run, cronJob));
  const stuck = (await withMountWaits(namespace, earlier, now)).filter(run =>
    explainStuck(run, now),
  );
  for (const { job } of stuck) {
    await confirm();
    await namespace.delete('Job', job.metadata.name, {
      propagationPolicy: 'Background',
      preconditions: preconditionOf(job),
    });
  }
  return stuck.map(({ job }) => job.metadata.name);
}
