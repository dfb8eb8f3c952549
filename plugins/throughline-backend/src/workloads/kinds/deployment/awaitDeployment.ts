import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Deployment } from '../../../model/objects';
import type { LeafReport } from '../../../model/rollouts/steps';
import { diagnose } from '../../readiness/diagnose';
import { findFault } from '../../readiness/findFault';
import { awaitsServing, judgeServing } from '../../readiness/judgeServing';
import { stampedPodGroupOf, withPodGroups } from '../../readiness/podGroups';
import type { ReadinessContext } from '../../RolloutContext';
import type {
  AwaitingStep,
  PodRevision,
  WorkloadObject,
  WrittenWorkload,
} from '../types';
import { findRevision } from './findRevision';
import { judgeDeployment, newPodsOf } from './judgeDeployment';

/** Reports the readiness of a Deployment that has the plan's intent, and of its routes and certificates. */
export async function awaitDeployment<S extends AwaitingStep>(
  context: ReadinessContext,
  step: S,
  written: WrittenWorkload,
): Promise<LeafReport<S>> {
  const object: WorkloadObject = written.object;
  const { observedGeneration, updatedReplicas = 0 } = object.status ?? {};
  const isSeen =
    Number(observedGeneration) >= (object.metadata.generation ?? 0);
  return withPodGroups(step, await judge(context, step, written), [
    stampedPodGroupOf('Deployment', object, isSeen ? updatedReplicas : 0),
  ]);
}

async function judge<S extends AwaitingStep>(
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
  // A resume would be undone as drift.
  if (
    verdict.outcome === 'waiting' &&
    deployment.spec?.paused &&
    plan.objects.some(({ spec }) => spec?.paused === true) &&
    deployment.status?.observedGeneration === deployment.metadata.generation &&
    !deployment.status?.updatedReplicas
  )
    throw new StepFailure(
      'its manifest pauses it, so Kubernetes starts no pod of this release. Remove spec.paused',
    );
  const newPods = newPodsOf(deployment, pods);
  const workload: WorkloadObject = object;
  const { metadata, spec: { template = {} } = {}, status } = workload;
  const isSeen =
    Number(status?.observedGeneration) >= (metadata.generation ?? 0);
  let revision: PodRevision | undefined;
  const {
    fault,
    obstacle: awaited,
    wakeAt = Infinity,
  } = verdict.outcome === 'waiting' && isSeen
    ? await findFault(context, {
        object,
        pods: newPods,
        revision: async () =>
          (revision = await findRevision({ object, template }, namespace)),
        since,
      })
    : {};
  if (verdict.outcome === 'failed' || fault) {
    const { diagnosis, cause, log } = await diagnose(
      namespace,
      deployment,
      newPods,
      revision?.replicaSet,
    );
    const reason =
      fault ?? (cause ? `${verdict.reason}. ${cause}` : verdict.reason);
    return {
      step: { ...written, state: 'Failed', reason, diagnosis, finishedAt: now },
      log: log === undefined ? undefined : { attempt: 1, text: log },
    };
  }
  const obstacle = verdict.outcome === 'done' && (await whenReady?.());
  if (obstacle)
    return { step: { ...written, reason: obstacle }, retry: !context.paused };
  if (verdict.outcome === 'done' && awaitsServing(plan)) {
    written.readyAt ??= now;
    const deadline =
      written.readyAt +
      (deployment.spec?.progressDeadlineSeconds ?? 600) * 1000;
    verdict = (await judgeServing(namespace, plan, now, deadline)) ?? verdict;
  }
  if (verdict.outcome === 'waiting')
    return {
      step: { ...written, reason: awaited ?? verdict.reason },
      wakeAt: Math.min(wakeAt, verdict.wakeAt ?? Infinity),
    };
  if (verdict.outcome === 'failed') throw new StepFailure(verdict.reason);
  return {
    step: {
      ...written,
      state: 'Succeeded',
      reason: `${plan.unchanged ? 'unchanged, ' : ''}${verdict.reason}${plan.autoscaler ? `, scaled by ${plan.autoscaler}` : ''}`,
      finishedAt: now,
    },
  };
}
