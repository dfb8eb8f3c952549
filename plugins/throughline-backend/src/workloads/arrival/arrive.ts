import { admit, assertStillSet } from '../../drivers/argocd/admit';
import { judgeHealth } from '../../drivers/argocd/judgeHealth';
import { hasCode, unlessMissing } from '../../model/errors/KubernetesError';
import { pathOf, toKind, type LiveObject } from '../../model/objects';
import { leavesOf } from '../../model/rollouts/tree';
import type { WorkloadPlan } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import { awaitDeployment } from '../kinds/deployment/awaitDeployment';
import type { LiveWorkload, WorkloadObject } from '../kinds/types';
import { awaitReady, selectorOf } from '../readiness/awaitReady';
import { judgeWorkload } from '../readiness/judgeWorkload';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../RolloutContext';
import { followedWorkloads } from '../watching/followedWorkloads';
import { hasIntent, intentsOf } from '../writing/stamps';
import { explainNotArrived, findRunners, titleOf } from './findRunners';
import type { ArriveStep } from './types';

/** Waits until the stage's namespace runs a workload's released version, and that is ready. It writes nothing. */
export async function arrive(
  context: RolloutContext,
  step: ArriveStep,
): Promise<StepReport> {
  const { plan, target } = context.rollout;
  const own = plan?.workloads.find(({ name }) => name === step.workload);
  try {
    return await (own?.objects.length
      ? awaitRendered(context, step, own)
      : awaitNamed(context, step));
  } catch (error) {
    if (!isForbidden(error)) throw error;
    if (target.argocd) return awaitApplication(context, step);
    return keepWaiting(
      context,
      step,
      `Throughline may not read it in cluster ${target.cluster}: ${messageOf(error)}`,
    );
  }
}

async function awaitRendered(
  context: RolloutContext,
  step: ArriveStep,
  plan: WorkloadPlan,
): Promise<StepReport> {
  const { namespace, now } = context;
  let deployment: LiveObject | undefined;
  // All of them: a release may change only an Ingress.
  for (const intent of intentsOf(plan.objects)) {
    const { kind, metadata } = intent.object;
    const live = await namespace.cached(toKind(kind), metadata.name);
    if (!hasIntent(live, intent))
      return keepWaiting(
        context,
        step,
        live
          ? `${kind} ${metadata.name} is of another version`
          : `there is no ${kind} ${metadata.name} of this stage`,
      );
    if (kind === 'Deployment') deployment = live;
  }
  if (!deployment)
    throw new StepFailure('the rollout stored no Deployment for it');
  const arrivedAt = step.arrivedAt ?? now;
  return awaitDeployment(
    context,
    { ...step, arrivedAt },
    { plan, deployment, since: arrivedAt },
  );
}

async function awaitNamed(
  context: RolloutContext,
  step: ArriveStep,
): Promise<StepReport> {
  const { rollout, snapshot, services, now } = context;
  const { cluster, namespace } = rollout.target;
  const { delivered } = services.observer;
  const { workload = '' } = step;
  const follow = (concerns: (object: LiveObject) => boolean) =>
    delivered.follow(rollout, step.id, {
      cluster,
      namespace,
      concerns,
      wake: context.wake,
    });
  // Before the read, so that no change falls between the two.
  follow(() => true);

  const runners = findRunners(
    await followedWorkloads(delivered, rollout.target),
    snapshot,
    workload,
  );
  const selectors = runners.map(selectorOf);
  // Of what is watched here, only pods have no template or reference to one.
  follow(
    (object: WorkloadObject) =>
      Boolean(object.spec?.template ?? object.spec?.workloadRef) ||
      selectors.some(selects => selects(object)),
  );
  const missing = explainNotArrived(runners, snapshot, workload);
  if (missing && rollout.target.driver === 'argocd')
    assertStillSet(context, await admit(context));
  if (missing) return keepWaiting(context, step, missing);

  const arrivedAt = step.arrivedAt ?? now;
  const first = (outcome: string) =>
    runners.find(live => judgeWorkload(live).outcome === outcome);
  const unready = first('failed') ?? first('waiting');
  if (!unready && !(await areCurrent(context, runners)))
    return { step: { ...step, arrivedAt }, retry: true };

  const live = unready ?? runners[0];
  const awaited = titleOf(live);
  const report = await awaitReady(
    context,
    {
      ...step,
      arrivedAt,
      awaited,
      progress: step.awaited === awaited ? step.progress : undefined,
    },
    { live, since: arrivedAt, podsIn: () => delivered.podsIn(rollout.target) },
  );
  return {
    ...report,
    step: { ...report.step, reason: `${awaited}: ${report.step.reason}` },
  };
}

async function awaitApplication(
  context: RolloutContext,
  step: ArriveStep,
): Promise<StepReport> {
  const { rollout, snapshot, now } = context;
  const admitted = await admit(context);
  assertStillSet(context, admitted);
  const { application, target } = admitted;
  const { syncedAt } =
    leavesOf(rollout.root).find(leaf => leaf.kind === 'sync') ?? {};
  const verdict = judgeHealth(
    application,
    snapshot,
    step.workload ?? '',
    syncedAt,
  );
  const reason = `${verdict.reason} (by Application ${target.application} alone: Throughline may not read namespace ${rollout.target.namespace})`;
  if (verdict.outcome === 'waiting') return keepWaiting(context, step, reason);
  return {
    step: {
      ...step,
      state: verdict.outcome === 'done' ? 'Succeeded' : 'Failed',
      reason,
      finishedAt: now,
    },
  };
}

/** A watch may trail the sync that has just ended, and an old object with the same image would then pass. */
async function areCurrent(
  { rollout, services }: RolloutContext,
  runners: LiveWorkload[],
): Promise<boolean> {
  const { client } = services.clusters.open(rollout.target.cluster);
  const checks = runners.map(async ({ kind, object: { metadata } }) => {
    const fresh = await unlessMissing(
      client.json<LiveObject>({
        path: pathOf(kind, metadata.namespace, metadata.name),
      }),
    );
    return (
      fresh?.metadata.uid === metadata.uid &&
      fresh.metadata.generation === metadata.generation
    );
  });
  return (await Promise.all(checks)).every(Boolean);
}

function keepWaiting(
  { rollout, now }: RolloutContext,
  step: ArriveStep,
  cause: string,
): StepReport {
  const { git, argocd, namespace } = rollout.target;
  const timeoutMs = git?.timeoutMs ?? argocd?.timeoutMs ?? 0;
  const deadline = (step.startedAt ?? now) + timeoutMs;
  if (now >= deadline)
    throw new StepFailure(
      `the release is not in namespace ${namespace} after ${timeoutMs / 1000} s: ${cause}. Check that ${
        argocd ? `Application ${argocd.application}` : 'what applies the repo'
      } deploys it there, and retry`,
    );
  return {
    step: {
      ...step,
      arrivedAt: undefined,
      progress: undefined,
      reason: `waiting for the release to reach namespace ${namespace}: ${cause}`,
    },
    wakeAt: deadline,
  };
}

function isForbidden(error: unknown): boolean {
  return (
    hasCode(error, 403) || (error instanceof Error && hasCode(error.cause, 403))
  );
}
