import type { TaskDefinition } from '@throughline/backstage-plugin-spec';
import type { Attempt, TaskStep } from '../../model/rollouts/types';
import type { JobVerdict } from './judgeJob';

export function firstAttempt(step: TaskStep, now: number): Attempt {
  return { job: jobName(step, 1), notBefore: now, spentSeconds: 0 };
}

/** The task after its current attempt was judged. `mayRetry` is false once the rollout is bound to fail. */
export function settleAttempt(
  step: TaskStep,
  task: TaskDefinition,
  verdict: JobVerdict,
  now: number,
  mayRetry: boolean,
): TaskStep {
  const number = step.attempts.length;
  const current = { ...step.attempts[number - 1], uid: verdict.uid };
  const earlier = step.attempts.slice(0, -1);
  const worthCounting =
    number > 1 || (task.retries > 0 && verdict.outcome === 'failed');
  const progress = worthCounting
    ? ` (attempt ${number} of ${task.retries + 1})`
    : '';

  if (verdict.outcome === 'running') {
    return {
      ...step,
      attempts: [...earlier, current],
      reason: verdict.reason + progress,
    };
  }

  const attempts = [...earlier, { ...current, finishedAt: now }];
  const spentSeconds = current.spentSeconds + verdict.seconds;
  if (
    verdict.outcome === 'failed' &&
    mayRetry &&
    number <= task.retries &&
    spentSeconds < task.timeoutSeconds
  ) {
    const pauseSeconds = Math.min(2 ** (number - 1), 30);
    const next = {
      job: jobName(step, number + 1),
      notBefore: now + pauseSeconds * 1000,
      spentSeconds,
    };
    return {
      ...step,
      attempts: [...attempts, next],
      reason: `${verdict.reason}${progress}; trying again in ${pauseSeconds} s`,
    };
  }

  const reason =
    verdict.outcome === 'timedOut'
      ? `did not finish within its timeout of ${task.timeoutSeconds} s${current.trouble ? `: ${current.trouble}` : ''}`
      : verdict.reason;
  const state = verdict.outcome === 'passed' ? 'Succeeded' : 'Failed';
  return {
    ...step,
    attempts,
    state,
    reason: reason + progress,
    finishedAt: now,
  };
}

/** At most 57 characters, which leaves room for a pod's suffix. The step's id makes it unique. */
function jobName(step: TaskStep, attempt: number): string {
  return `${step.name
    .slice(0, 40)
    .replaceAll('.', '-')
    .replace(/(?<!-)-+$/, '')}-${step.id.slice(0, 12)}-${attempt}`;
}
