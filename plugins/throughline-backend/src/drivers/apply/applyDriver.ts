import {
  certificatesToAwait,
  type Manifest,
} from '@throughline/backstage-plugin-spec';
import { assertNotServed, takeHosts } from '../../engine/hosts/rolloutHosts';
import { withKeptChoices } from '../../engine/rendering/renderRelease';
import { usesOf } from '../../model/hosts/usesOf';
import { toKind } from '../../model/objects';
import type { Survey } from '../../model/rollouts/planRollout';
import type { DriverStep, WorkloadPlan } from '../../model/rollouts/types';
import { awaitDeployment } from '../../workloads/kinds/deployment/awaitDeployment';
import {
  StepDelay,
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../../workloads/RolloutContext';
import { explainNoConsent, isOwnedBy } from '../../workloads/writing/ownership';
import { hasIntent, intentsOf, stampsOf } from '../../workloads/writing/stamps';
import {
  ensureObject,
  removeObject,
} from '../../workloads/writing/writeObjects';
import {
  ensureIngress,
  replacesAnother,
  staleIngresses,
} from './replaceIngress';

/** Renders the release, compares it with the cluster, and claims its hosts. */
export async function surveyRendered(context: RolloutContext): Promise<Survey> {
  const { rollout, snapshot, namespace, services } = context;
  const keptIn = await services.store.keptChoices.of(rollout.app);
  const rendered = await services.renderer.render(
    withKeptChoices({ ...rollout, snapshot }, keptIn(rollout.stage)),
    namespace,
    {
      aside(work) {
        const result = context.inBackground(`${rollout.id}/mutate`, work);
        if (result) return result.value;
        throw new StepDelay("waiting for the operator's mutators or hook");
      },
    },
  );
  const workloads = rendered.map(async ({ name, objects }) => {
    await assertNameIsFree(context, objects);
    return {
      name,
      objects,
      intent: objects,
      certificates: certificatesToAwait(objects, rollout.target.platform),
      live: await isLive(context, objects),
    };
  });
  const survey = { workloads: await Promise.all(workloads) };
  await takeHosts(
    context,
    rendered.flatMap(({ objects }) => objects),
  );
  return survey;
}

/** Throws if a workload's name is taken, so that this is known before a migration has run. */
async function assertNameIsFree(
  { rollout, namespace }: RolloutContext,
  objects: Manifest[],
): Promise<void> {
  for (const { metadata } of objects.filter(
    ({ kind }) => kind === 'Deployment',
  )) {
    const live = await namespace.find('Deployment', metadata.name);
    const refusal =
      live &&
      !isOwnedBy(live, rollout) &&
      explainNoConsent('Deployment', live, rollout);
    if (refusal) throw new StepFailure(refusal);
  }
}

/** Whether the cluster already holds these objects, as this stage's. It reads only the watches. */
async function isLive(
  { rollout, namespace }: RolloutContext,
  objects: Manifest[],
): Promise<boolean> {
  const checks = intentsOf(objects).map(async intent => {
    const live = await namespace.cached(
      toKind(intent.object.kind),
      intent.object.metadata.name,
    );
    return (
      live !== undefined && isOwnedBy(live, rollout) && hasIntent(live, intent)
    );
  });
  return (await Promise.all(checks)).every(Boolean);
}

/** Writes one workload's objects, then reports its readiness. Safe to repeat. */
export async function applyWorkload(
  context: RolloutContext,
  step: DriverStep,
): Promise<StepReport> {
  const { rollout, namespace, now } = context;
  const plan = rollout.plan?.workloads.find(
    ({ name }) => name === step.workload,
  );
  const intent = intentsOf(plan?.objects ?? []).find(
    ({ object }) => object.kind === 'Deployment',
  );
  if (!plan || !intent)
    throw new StepFailure('the rollout stored no Deployment for it');
  const obstacle =
    step.writtenAt === undefined
      ? (context.paused ?? (await write(context, plan)))
      : undefined;
  // An object that is on its way out may lack the labels that the watch selects on.
  if (obstacle)
    return { step: { ...step, reason: obstacle }, retry: !context.paused };

  const { name } = intent.object.metadata;
  const cached = await namespace.cached('Deployment', name);
  // The write may have been another replica's, which this one's watch has not brought yet.
  const isFresh =
    cached &&
    hasIntent(cached, intent) &&
    (cached.metadata.generation ?? 0) >= (step.generation ?? 0);
  const deployment = isFresh ? cached : await namespace.get('Deployment', name);
  if (!deployment || !hasIntent(deployment, intent)) {
    throw new StepFailure(
      `something else ${deployment ? 'replaced' : 'deleted'} Deployment ${name} during the rollout. Retry the rollout`,
    );
  }
  const written = {
    ...step,
    writtenAt: step.writtenAt ?? now,
    generation: step.generation ?? deployment.metadata.generation,
  };
  return awaitDeployment(context, written, {
    plan,
    deployment,
    since: written.writtenAt,
    async whenReady() {
      const ingresses = plan.objects.filter(({ kind }) => kind === 'Ingress');
      if (ingresses.length === 0 || staleIngresses(context).length === 0)
        return undefined;
      return context.paused ?? writeAll(context, plan, ingresses);
    },
  });
}

/** Says what is in the way, if anything. */
async function write(
  context: RolloutContext,
  plan: WorkloadPlan,
): Promise<string | undefined> {
  const { rollout } = context;
  // An autoscaler that the spec dropped would fight the count that is about to be set.
  for (const ref of rollout.plan?.stale ?? []) {
    if (ref.workload === plan.name && ref.kind === 'HorizontalPodAutoscaler')
      await removeObject(context, ref);
  }
  // An Ingress that takes over from another waits for the pods, so that requests go to the old ones until then.
  const first: Manifest[] = [];
  for (const object of plan.objects)
    if (object.kind !== 'Ingress' || !(await replacesAnother(context, object)))
      first.push(object);
  return writeAll(context, plan, first);
}

async function writeAll(
  context: RolloutContext,
  plan: WorkloadPlan,
  objects: Manifest[],
): Promise<string | undefined> {
  // Again, as someone else's Ingress may have come while the checks ran.
  await assertNotServed(context, usesOf(plan.objects));
  const stamps = stampsOf(context.rollout, plan.name);
  // One by one, so that nothing is pointed at an object that turns out to be someone else's.
  for (const intent of intentsOf(objects)) {
    const { kind, metadata } = intent.object;
    const ensure = kind === 'Ingress' ? ensureIngress : ensureObject;
    if ((await ensure(context, intent, stamps)) === 'being deleted')
      return `waiting for the old ${kind} ${metadata.name} to be deleted`;
  }
  return undefined;
}

/** Deletes what earlier rollouts made and this release no longer has. Safe to repeat. */
export async function prune(
  context: RolloutContext,
  step: DriverStep,
): Promise<StepReport> {
  if (context.paused) return { step: { ...step, reason: context.paused } };
  const stale = context.rollout.plan?.stale ?? [];
  for (const ref of stale) await removeObject(context, ref);
  const reason = `removed ${stale.map(({ kind, name }) => `${kind} ${name}`).join(', ')}`;
  return {
    step: { ...step, state: 'Succeeded', reason, finishedAt: context.now },
  };
}
