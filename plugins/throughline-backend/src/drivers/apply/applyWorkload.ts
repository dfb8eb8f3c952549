import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Manifest } from '@throughline/backstage-plugin-spec';
import type { EngineServices } from '../../engine/EngineServices';
import { assertNotServed } from '../../engine/hosts/rolloutHosts';
import { scaleKeyOf } from '../../model/autoscalers';
import { isRoute } from '../../model/hosts/routes';
import { usesOf } from '../../model/hosts/usesOf';
import { toKind } from '../../model/objects';
import type { LeafReport } from '../../model/rollouts/steps';
import type { WorkloadPlan } from '../../model/rollouts/types';
import type { AwaitingStep } from '../../workloads/kinds/types';
import type { WorkloadKinds } from '../../workloads/kinds/WorkloadKinds';
import type {
  ReadinessContext,
  RolloutContext,
} from '../../workloads/RolloutContext';
import {
  awaitsRestart,
  hasIntent,
  intentsOf,
  stampsOf,
  type Intent,
} from '../../workloads/writing/stamps';
import {
  ensureObject,
  removeObject,
} from '../../workloads/writing/writeObjects';
import { ensureIngress, replacesAnother, staleRoutes } from './replaceIngress';
import { workloadWaves } from './waves';

export interface ApplyServices extends Pick<
  EngineServices,
  'store' | 'clusters'
> {
  workloadKinds: WorkloadKinds;
  settings: ReadinessContext['settings'];
}

type ApplyContext = RolloutContext & ApplyServices;

export interface ApplyStep extends AwaitingStep {
  /** That of the object which runs its pods, once written. */
  generation?: number;
}

/** Writes one workload's objects, then reports its readiness. Safe to repeat. */
export async function applyWorkload(
  context: ApplyContext,
  step: ApplyStep,
): Promise<LeafReport<ApplyStep>> {
  const { rollout, namespace, now } = context;
  const plan = rollout.plan?.workloads.find(
    ({ name }) => name === step.workload,
  );
  if (!plan) throw new StepFailure('the rollout stored no objects for it');
  const { intent, awaitWritten, makeWay } = context.workloadKinds.mainOf(plan);
  const way =
    step.writtenAt === undefined && !context.paused
      ? await makeWay?.(context, plan, intent)
      : undefined;
  if (way?.done)
    return {
      step: { ...step, state: 'Succeeded', reason: way.done, finishedAt: now },
    };
  const obstacle =
    step.writtenAt === undefined
      ? (context.paused ?? way?.obstacle ?? (await write(context, plan)))
      : undefined;
  // An object that is on its way out may lack the labels that the watch selects on.
  if (obstacle)
    return { step: { ...step, reason: obstacle }, retry: !context.paused };

  const { name } = intent.object.metadata;
  const kind = toKind(intent.object.kind);
  const cached = await namespace.cached(kind, name);
  // The write may have been another replica's, which this one's watch has not brought yet.
  const isFresh =
    cached &&
    hasIntent(cached, intent) &&
    !awaitsRestart(cached, stampsOf(rollout, plan.name)) &&
    (cached.metadata.generation ?? 0) >= (step.generation ?? 0);
  const live = isFresh ? cached : await namespace.get(kind, name);
  if (!live || !hasIntent(live, intent)) {
    throw new StepFailure(
      `something else ${live ? 'replaced' : 'deleted'} ${kind} ${name} during the rollout. Retry the rollout`,
    );
  }
  const written = {
    ...step,
    writtenAt: step.writtenAt ?? now,
    generation: step.generation ?? live.metadata.generation,
  };
  return awaitWritten(context, written, {
    plan,
    object: live,
    since: written.writtenAt,
    async whenReady() {
      const routes = plan.objects.filter(isRoute);
      if (routes.length === 0 || staleRoutes(context).length === 0)
        return undefined;
      return context.paused ?? writeAll(context, plan, routes);
    },
  });
}

/** Says what is in the way, if anything. */
async function write(
  context: ApplyContext,
  plan: WorkloadPlan,
): Promise<string | undefined> {
  const { rollout } = context;
  // An autoscaler that the spec dropped would fight the count that is about to be set.
  for (const ref of rollout.plan?.stale ?? []) {
    if (ref.workload === plan.name && ref.kind === 'HorizontalPodAutoscaler')
      await removeObject(context, ref);
    else if (ref.scales && plan.objects.map(scaleKeyOf).includes(ref.scales))
      await removeObject(context, ref);
  }
  // A route that takes over from another waits for the pods, so that requests go to the old ones until then.
  const first: Manifest[] = [];
  for (const object of plan.objects)
    if (!isRoute(object) || !(await replacesAnother(context, object)))
      first.push(object);
  return writeAll(context, plan, first);
}

async function writeAll(
  context: ApplyContext,
  plan: WorkloadPlan,
  objects: Manifest[],
): Promise<string | undefined> {
  // Again, as someone else's route may have come while the checks ran.
  await assertNotServed(context, context.rollout, usesOf(plan.objects));
  const stamps = stampsOf(context.rollout, plan.name);
  const writeOne = async (intent: Intent) => {
    const { kind, metadata } = intent.object;
    const ensure = kind === 'Ingress' ? ensureIngress : ensureObject;
    return (await ensure(context, intent, stamps)) === 'being deleted'
      ? `waiting for the old ${kind} ${metadata.name} to be deleted`
      : undefined;
  };
  for (const wave of workloadWaves(intentsOf(objects))) {
    // All settle before the turn ends, so that none still writes when a successor starts.
    const outcomes = await Promise.allSettled(wave.map(writeOne));
    const obstacle = outcomes
      .map(outcome => {
        if (outcome.status === 'rejected') throw outcome.reason;
        return outcome.value;
      })
      .find(Boolean);
    if (obstacle) return obstacle;
  }
  return undefined;
}
