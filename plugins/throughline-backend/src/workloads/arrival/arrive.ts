import { StepFailure } from '@throughline/backstage-plugin-node';
import { hasCode, unlessMissing } from '../../model/errors/KubernetesError';
import { pathOf, toKind, type LiveObject } from '../../model/objects';
import type { LeafReport } from '../../model/rollouts/steps';
import type { WorkloadPlan } from '../../model/rollouts/types';
import { messageOf } from '../../runtime/messageOf';
import type { LiveWorkload, WorkloadObject } from '../kinds/types';
import { awaitReady, selectorOf } from '../readiness/awaitReady';
import type { RolloutContext } from '../RolloutContext';
import { hasIntent, intentsOf } from '../writing/stamps';
import { explainNotArrived, findRunners, titleOf } from './findRunners';
import type { ArrivalHooks, ArrivalServices, ArriveStep } from './types';

/** The kind that `arrivalStep` gives its steps. */
export const ARRIVE = 'arrive';

type Context = RolloutContext & ArrivalServices;

/** Waits until the stage's namespace runs a workload's released version, and that is ready. It writes nothing. */
export async function arrive(
  context: Context,
  step: ArriveStep,
  { whileMissing, whenUnreadable }: ArrivalHooks = {},
): Promise<LeafReport<ArriveStep>> {
  const { plan, target } = context.rollout;
  const own = plan?.workloads.find(({ name }) => name === step.workload);
  try {
    return await (own?.objects.length
      ? awaitRendered(context, step, own)
      : awaitNamed(context, step, whileMissing));
  } catch (error) {
    if (!isForbidden(error)) throw error;
    if (whenUnreadable) return whenUnreadable();
    return keepWaiting(
      context,
      step,
      `Throughline may not read it in cluster ${target.cluster}: ${messageOf(error)}`,
    );
  }
}

async function awaitRendered(
  context: Context,
  step: ArriveStep,
  plan: WorkloadPlan,
): Promise<LeafReport<ArriveStep>> {
  const { namespace, now } = context;
  const main = context.delivered.kinds.mainOf(plan);
  let object: LiveObject | undefined;
  // All of them: a release may change only an Ingress.
  for (const intent of intentsOf(plan.objects)) {
    const { kind, metadata } = intent.object;
    const live = await namespace.cached(toKind(kind), metadata.name);
    if (!live || !hasIntent(live, intent))
      return keepWaiting(
        context,
        step,
        live
          ? `${kind} ${metadata.name} is of another version`
          : `there is no ${kind} ${metadata.name} of this stage`,
      );
    if (intent.object === main.intent.object) object = live;
  }
  if (!object)
    throw new Error('The main object is not among those of its workload.');
  const arrivedAt = step.arrivedAt ?? now;
  return main.awaitWritten(
    context,
    { ...step, arrivedAt },
    { plan, object, since: arrivedAt },
  );
}

async function awaitNamed(
  context: Context,
  step: ArriveStep,
  whileMissing: ArrivalHooks['whileMissing'],
): Promise<LeafReport<ArriveStep>> {
  const { rollout, snapshot, delivered, now } = context;
  const { cluster, namespace } = rollout.target;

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
    await delivered.workloadsIn(rollout.target),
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
  if (missing) {
    await whileMissing?.();
    return keepWaiting(context, step, missing);
  }

  const arrivedAt = step.arrivedAt ?? now;
  const first = (outcome: string) =>
    runners.find(live => live.rules.judge(live).outcome === outcome);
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

/** A watch may trail the sync that has just ended, and an old object with the same image would then pass. */
async function areCurrent(
  { rollout, clusters }: Context,
  runners: LiveWorkload[],
): Promise<boolean> {
  const { client } = clusters.open(rollout.target.cluster);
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

/** Throws once the step's time is up. */
export function keepWaiting(
  { rollout, now }: RolloutContext,
  step: ArriveStep,
  cause: string,
): LeafReport<ArriveStep> {
  const { namespace } = rollout.target;
  const { timeoutMs, deployer } = step;
  const deadline = (step.startedAt ?? now) + timeoutMs;
  if (now >= deadline)
    throw new StepFailure(
      `the release is not in namespace ${namespace} after ${timeoutMs / 1000} s: ${cause}. Check that ${deployer} deploys it there, and retry`,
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
