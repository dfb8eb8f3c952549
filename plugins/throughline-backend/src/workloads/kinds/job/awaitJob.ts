import { conditionOf } from '../../../kubernetes/jobs';
import type { LeafReport } from '../../../model/rollouts/steps';
import { diagnose } from '../../readiness/diagnose';
import { findFault } from '../../readiness/findFault';
import { podGroupOf, withPodGroups } from '../../readiness/podGroups';
import type { ReadinessContext } from '../../RolloutContext';
import { ownPodsOf } from '../awaitOwnPods';
import { isWaiting } from '../jobRuns';
import type {
  AwaitingStep,
  Run,
  WorkloadObject,
  WrittenWorkload,
} from '../types';
import { judgeRun, runOf } from './judgeRun';

/** For a Job that sets no `activeDeadlineSeconds`. */
const LONGEST_RUN_MS = 3_600_000;

/** Done once the Job is complete. How often it may fail on the way is its own `backoffLimit`. */
export async function awaitJob<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  written: WrittenWorkload,
): Promise<LeafReport<S>> {
  const { object } = written;
  const run = runOf(object, await ownPodsOf(context, written));
  const { active = 0, succeeded = 0, failed = 0 } = run.job.status ?? {};
  const count = Math.max(active + succeeded + failed, run.pods.length);
  return withPodGroups(step, await judge(context, step, written, run), [
    // Its selector holds its uid.
    { ...podGroupOf('Job', object, count), isExact: true },
  ]);
}

async function judge<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  { plan, object, since }: WrittenWorkload,
  run: Run,
): Promise<LeafReport<S>> {
  const { namespace, settings, now } = context;
  const { job, pods } = run;
  const { reason } = judgeRun(run, now);
  // A queue such as Kueue suspends a Job until its turn, and that is waited for.
  const isMeantToRest = plan.objects.some(
    ({ kind, spec }) => kind === 'Job' && spec?.suspend === true,
  );
  if (conditionOf(job, 'Complete') || (job.spec?.suspend && isMeantToRest))
    return {
      step: {
        ...step,
        state: 'Succeeded',
        reason: `${plan.unchanged ? 'unchanged, ' : ''}${reason}`,
        finishedAt: now,
      },
    };

  const fail = async (failure: string, isWhole = false) => {
    const { diagnosis, cause, log } = await diagnose(
      namespace,
      job,
      pods.toReversed(),
      job.metadata.name,
    );
    return {
      step: {
        ...step,
        state: 'Failed' as const,
        reason:
          cause && !isWhole && !failure.includes(cause)
            ? `${failure}. ${cause}`
            : failure,
        diagnosis,
        finishedAt: now,
      },
      log: log === undefined ? undefined : { attempt: 1, text: log },
    };
  };
  if (conditionOf(job, 'Failed')) return fail(reason);

  const hasNotStarted = isWaiting(run);
  const {
    fault,
    obstacle,
    wakeAt = Infinity,
  } = await findFault(context, {
    object: object as WorkloadObject,
    pods: pods.filter(({ metadata }) => !metadata.deletionTimestamp),
    revision: async () => undefined,
    since,
    lackingSince: hasNotStarted && pods.length === 0 ? since : undefined,
  });
  if (fault) return fail(fault, true);

  const runMs =
    job.spec?.activeDeadlineSeconds && !job.spec.suspend
      ? Infinity
      : LONGEST_RUN_MS;
  const limitMs = hasNotStarted ? settings.discovery.progressDeadlineMs : runMs;
  const waitsFor = obstacle ?? reason;
  if (now < since + limitMs)
    return {
      step: { ...step, reason: waitsFor },
      wakeAt: Math.min(wakeAt, since + limitMs),
    };
  return fail(
    hasNotStarted
      ? `no progress within ${limitMs / 1000} s: ${waitsFor}`
      : `it has not completed within ${limitMs / 1000} s (${waitsFor}). It goes on, and a retry waits for it again. For another limit, set its activeDeadlineSeconds`,
  );
}
