import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Deployment } from '../../../model/objects';
import type { LeafReport } from '../../../model/rollouts/steps';
import { judgeCertificates } from '../../readiness/certificates';
import { diagnose } from '../../readiness/diagnose';
import type { ReadinessContext } from '../../RolloutContext';
import type { AwaitingStep, WrittenWorkload } from '../types';
import { judgeDeployment, newPodsOf } from './judgeDeployment';

/** Reports the readiness of a Deployment that has the plan's intent, and of its certificates. */
export async function awaitDeployment<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  { plan, object, since, whenReady }: WrittenWorkload,
): Promise<LeafReport<S>> {
  const deployment: Deployment = object;
  const { rollout, namespace, now } = context;
  const written = { ...step };
  const pods = await namespace.cachedOfStage('Pod', rollout);
  let verdict = judgeDeployment({
    deployment,
    pods,
    since,
    now,
    maxRestarts: context.settings.rollouts.maxRestarts,
  });
  if (verdict.outcome === 'failed') {
    const { diagnosis, cause, log } = await diagnose(
      namespace,
      deployment,
      newPodsOf(deployment, pods),
    );
    const reason = cause ? `${verdict.reason}. ${cause}` : verdict.reason;
    return {
      step: { ...written, state: 'Failed', reason, diagnosis, finishedAt: now },
      log: log === undefined ? undefined : { attempt: 1, text: log },
    };
  }
  const obstacle = verdict.outcome === 'done' && (await whenReady?.());
  if (obstacle)
    return { step: { ...written, reason: obstacle }, retry: !context.paused };
  if (verdict.outcome === 'done' && plan.certificates.length > 0) {
    written.readyAt ??= now;
    const deadline =
      written.readyAt +
      (deployment.spec?.progressDeadlineSeconds ?? 600) * 1000;
    verdict =
      (await judgeCertificates(namespace, plan.certificates, now, deadline)) ??
      verdict;
  }
  if (verdict.outcome === 'waiting')
    return {
      step: { ...written, reason: verdict.reason },
      wakeAt: verdict.wakeAt,
    };
  if (verdict.outcome === 'failed') throw new StepFailure(verdict.reason);
  return {
    step: {
      ...written,
      state: 'Succeeded',
      reason: `${plan.unchanged ? 'unchanged, ' : ''}${verdict.reason}`,
      finishedAt: now,
    },
  };
}
