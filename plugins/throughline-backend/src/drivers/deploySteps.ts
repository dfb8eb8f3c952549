import type {
  DeliveryStep,
  LeafStep,
  StepBase,
  Subject,
  Target,
} from '../model/rollouts/types';

/** What decides the shape of a stage's deploy phase. */
export type DeployShape = Pick<Target, 'driver' | 'git' | 'argocd'>;

type NewStep = (name: string) => StepBase;

/** What the driver does once for all workloads, in order. */
export function deliverySteps(
  { git, argocd }: DeployShape,
  base: NewStep,
): DeliveryStep[] {
  const steps: DeliveryStep[] = [];
  if (git) steps.push({ ...base('commit'), kind: 'commit' });
  if (git?.pullRequest) steps.push({ ...base('merge'), kind: 'merge' });
  if (argocd) steps.push({ ...base('sync'), kind: 'sync' });
  return steps;
}

/** What stands between one workload's pre-checks and its post-checks. */
export function workloadDeployStep(
  { driver }: DeployShape,
  subject: Subject | undefined,
  base: NewStep,
): LeafStep {
  if (subject) return { ...base('observe'), kind: 'observe', subject };
  return driver === 'git' || driver === 'argocd'
    ? { ...base('arrive'), kind: 'arrive' }
    : { ...base('apply'), kind: 'apply' };
}
