import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Settings } from '../../config/settings';
import type { Survey } from '../../model/drivers';
import type { RolloutContext } from '../../workloads/RolloutContext';
import { isAdoptable } from './clusterFacts';
import { explainForbiddenAccount } from './serviceAccounts';

/**
 * Where each workload runs as the service account of its name, a repo picks an account by naming a file. So an account
 * that others keep must be one that the operator allows, or the one that the workload runs as already.
 */
export async function assertMayBorrowAccounts(
  context: RolloutContext,
  workloads: Survey,
  tasks: Settings['tasks'],
): Promise<void> {
  const { app, stage, target } = context.rollout;
  if (!target.platform.serviceAccounts?.perWorkload) return;
  for (const { name } of workloads.filter(borrowsAccount)) {
    const forbidden = explainForbiddenAccount(
      { serviceAccount: { name, mountToken: true } },
      app,
      tasks,
    );
    if (!forbidden) continue;
    const live = await context.namespace.get('Deployment', name);
    if (live?.spec?.template.spec?.serviceAccountName === name) continue;
    const allow =
      'ask the operator to add the account to throughline.tasks.allowedServiceAccounts';
    const otherwise = isAdoptable(
      await context.namespace.get('ServiceAccount', name),
    )
      ? `${allow}, or take it over with "throughline adopt ${app} ${stage}"`
      : `or ${allow}`;
    throw new StepFailure(
      `ServiceAccount ${name} in namespace ${target.namespace} was not created by this stage, so workload ${name} may not run as it. Rename the workload, ${otherwise}`,
    );
  }
}

/** Rendering leaves out an account that others keep. */
function borrowsAccount(workload: Survey[number]): boolean {
  const ofKind = (wanted: string) =>
    workload.objects?.find(({ kind }) => kind === wanted);
  const spec = ofKind('Deployment')?.spec as
    { template: V1PodTemplateSpec } | undefined;
  return (
    spec?.template.spec?.serviceAccountName === workload.name &&
    !ofKind('ServiceAccount')
  );
}
