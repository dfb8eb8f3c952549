import type { DeployStep, Subject } from './steps';
import { isDeploy, leavesOf } from './tree';
import type { Rollout } from './types';

export function observedStepsOf({
  root,
}: Pick<Rollout, 'root'>): Array<DeployStep & { subject: Subject }> {
  return leavesOf(root).filter(
    (step): step is DeployStep & { subject: Subject } =>
      isDeploy(step) && step.subject !== undefined,
  );
}

/** By workload. Empty for a rollout that Throughline deploys. */
export function subjectsOf(
  rollout: Pick<Rollout, 'root'>,
): Map<string, Subject> {
  return new Map(
    observedStepsOf(rollout).map(({ workload = '', subject }) => [
      workload,
      subject,
    ]),
  );
}
