import type { Job, Pod } from '../kubernetes/kinds';
import { LOG_NOT_READ } from '../kubernetes/Namespace';
import { containersOf, describePodTrouble } from '../kubernetes/podTrouble';
import { firstFailure } from '../rollouts/advance';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../rollouts/RolloutContext';
import type { Attempt, TaskStep } from '../rollouts/types';
import { settleAttempt } from './attempts';
import {
  hasEnded,
  judgeJob,
  TASK_CONTAINER,
  type JobVerdict,
} from './judgeJob';
import { findOrStartJob } from './startJob';

const POD_EXPECTED_MS = 5_000;
const LOG_SAVED_BEFORE_TIMEOUT_MS = 1_500;
const START_FAULT =
  /executable file not found|no such file or directory|permission denied|exec format error/;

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
  const pod = job && (await findPod(context, job));
  const verdict = job ? judgeJob(job, pod) : lost(attempt);
  const running = verdict.outcome === 'running';
  const podDue = attempt.notBefore + POD_EXPECTED_MS;
  const trouble =
    job &&
    (await findTrouble(context, attempt, job, pod, !running || now >= podDue));

  const next = settleAttempt(
    { ...step, attempts: step.attempts.with(-1, { ...attempt, trouble }) },
    task,
    { ...verdict, reason: (running && !pod && trouble) || verdict.reason },
    now,
    firstFailure(rollout.root) === undefined,
  );
  if (!job || !pod)
    return { step: next, wakeAt: running && now < podDue ? podDue : undefined };
  // At its timeout a Job deletes its pod, and the output with it.
  const logDue = timeoutOf(job) - LOG_SAVED_BEFORE_TIMEOUT_MS;
  if (running && now < logDue) return { step: next, wakeAt: logDue };
  if (running && pod.status?.phase !== 'Running') return { step: next };
  const text = await readLog(context, pod);
  const lateRead =
    (running || verdict.outcome === 'timedOut') &&
    text.startsWith(LOG_NOT_READ);
  return {
    step: next,
    log: lateRead ? undefined : { attempt: step.attempts.length, text },
  };
}

/** Jobs and pods have a watch each. A Job can be seen to end first, and only its pod has the exit code and the output. */
async function findPod(
  { namespace, rollout }: RolloutContext,
  job: Job,
): Promise<Pod | undefined> {
  const cached = (await namespace.cachedOfStage('Pod', rollout)).find(
    ({ metadata }) =>
      metadata.ownerReferences?.some(({ uid }) => uid === job.metadata.uid),
  );
  const phase = cached?.status?.phase;
  if (!hasEnded(job) || phase === 'Succeeded' || phase === 'Failed')
    return cached;
  const labelSelector = `batch.kubernetes.io/controller-uid=${job.metadata.uid}`;
  return (await namespace.list('Pod', { labelSelector })).at(0) ?? cached;
}

function timeoutOf({ spec, status, metadata }: Job): number {
  const start = Date.parse(
    status?.startTime ?? metadata.creationTimestamp ?? '',
  );
  return start + (spec?.activeDeadlineSeconds ?? 0) * 1000;
}

/** Why the attempt's pod has not started. It is kept, since the pod, and so the only sign of it, goes at the timeout. */
async function findTrouble(
  { namespace }: RolloutContext,
  attempt: Attempt,
  job: Job,
  pod: Pod | undefined,
  podIsDue: boolean,
): Promise<string | undefined> {
  if (pod?.status?.phase === 'Running') return undefined;
  const known = (pod && describePodTrouble(pod)) ?? attempt.trouble;
  if (known !== undefined || pod || !podIsDue) return known;
  // A Job whose pod is refused, by a quota or by admission, says so only in an event.
  const [refusal] = await namespace
    .list('Event', {
      fieldSelector: `reason=FailedCreate,involvedObject.uid=${job.metadata.uid}`,
    })
    .catch(() => []);
  return refusal && `its pod was refused: ${refusal.message}`;
}

function lost(attempt: Attempt): JobVerdict {
  return {
    outcome: 'lost',
    reason: `its Job ${attempt.job} was lost: something deleted it before it ended. Check what it had done, then retry the rollout`,
    uid: attempt.uid,
    seconds: 0,
  };
}

async function readLog(
  { namespace }: RolloutContext,
  pod: Pod,
): Promise<string> {
  const exit = containersOf(pod).find(({ name }) => name === TASK_CONTAINER)
    ?.state?.terminated;
  // Only the kind of fault: the rest of the runtime's message is the command.
  if (exit?.reason === 'StartError')
    return `[The container did not start: ${START_FAULT.exec(exit.message ?? '')?.[0] ?? 'kubectl describe pod says why'}]`;
  return namespace.logTail(pod.metadata.name, TASK_CONTAINER);
}
