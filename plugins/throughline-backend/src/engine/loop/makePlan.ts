import { explainNoHold } from '../../drivers/observe/explainNoHold';
import { survey } from '../../drivers/survey';
import { planRollout } from '../../model/rollouts/planRollout';
import type { GroupStep, Plan, StageMemory } from '../../model/rollouts/types';
import { newSpanId } from '../../model/tracing/ids';
import { planReleasePullRequests } from '../../pullRequests/planReleasePullRequests';
import {
  StepFailure,
  type RolloutContext,
} from '../../workloads/RolloutContext';
import { dropReservation } from '../hosts/dropReservations';
import { findKeptnsChecks } from '../keptn/keptnsChecks';
import { claimNamespace } from '../namespaces/claimNamespace';

/** Claims the namespace, gathers what planning needs from outside, and plans. It writes nothing in the namespace. */
export async function makePlan(
  context: RolloutContext,
  memory: StageMemory,
): Promise<{ plan: Plan; root: GroupStep }> {
  const { rollout, snapshot, services } = context;
  const observed = rollout.target.driver === 'observe';
  await claimNamespace(services, rollout).catch(async error => {
    if (error instanceof StepFailure)
      await dropReservation(services.store, rollout);
    throw error;
  });
  const found = await survey(context);
  const keptn = await findKeptnsChecks(context);
  const { plan, root } = planRollout({
    rollout,
    snapshot,
    memory,
    survey: found,
    isKeptns: keptn.isKeptns,
    newSpanId,
  });
  const warnings = [
    ...(root.warnings ?? []),
    ...keptn.warnings,
    ...(observed ? await explainNoHold(context, plan, root) : []),
  ];
  const children = [
    ...(await planReleasePullRequests(context)),
    ...root.children,
  ];
  return { plan, root: { ...root, children, warnings } };
}
