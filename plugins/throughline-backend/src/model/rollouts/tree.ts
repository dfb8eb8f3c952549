import type {
  CheckStep,
  DeliveryStep,
  DeployStep,
  GroupStep,
  LeafStep,
  Step,
} from './steps';

export function isGroup(step: Step): step is GroupStep {
  return 'children' in step;
}

export function isCheck(step: Step): step is CheckStep {
  return step.role === 'check';
}

export function isDelivery(step: Step): step is DeliveryStep {
  return step.role === 'delivery';
}

export function isDeploy(step: Step): step is DeployStep {
  return step.role === 'deploy';
}

export interface Visit {
  step: Step;
  parent?: GroupStep;
}

/** Each step before its children. */
export function walk(root: Step): Visit[] {
  const visits: Visit[] = [];
  const visit = (step: Step, parent?: GroupStep) => {
    visits.push({ step, parent });
    if (isGroup(step)) for (const child of step.children) visit(child, step);
  };
  visit(root);
  return visits;
}

/** Those that `wanted` takes, or all. */
export function leavesOf(
  root: Step,
  wanted: (leaf: LeafStep) => boolean = () => true,
): LeafStep[] {
  const leaves: LeafStep[] = [];
  const visit = (step: Step) => {
    if (isGroup(step)) for (const child of step.children) visit(child);
    else if (wanted(step)) leaves.push(step);
  };
  visit(root);
  return leaves;
}

/** The steps in which a workload is deployed, or seen to be, in order. */
export function deployStepsOf(root: GroupStep, workload: string): DeployStep[] {
  return groupsFor(root, workload)
    .flatMap(({ children }) => children)
    .filter(isDeploy)
    .filter(step => step.workload === workload);
}

/** The tree with `change` applied to each step below the root, children first. What it leaves alone is not copied. */
export function mapSteps(
  group: GroupStep,
  change: (step: Step) => Step,
): GroupStep {
  return withChildren(
    group,
    group.children.map(child =>
      change(isGroup(child) ? mapSteps(child, change) : child),
    ),
  );
}

/** The same group, if these take the places of the same children. */
export function withChildren(group: GroupStep, children: Step[]): GroupStep {
  return children.every((child, index) => child === group.children[index])
    ? group
    : { ...group, children };
}

export function parentOf(root: GroupStep, child: Step): GroupStep {
  return (
    groupsFor(root, child.workload).find(({ children }) =>
      children.some(({ id }) => id === child.id),
    ) ?? root
  );
}

/** The groups that are not another workload's. */
function groupsFor(group: GroupStep, workload?: string): GroupStep[] {
  const inner = group.children
    .filter(isGroup)
    .filter(child => [undefined, workload].includes(child.workload));
  return [group, ...inner.flatMap(child => groupsFor(child, workload))];
}

/** Whether a rollout has changed what its stage runs, or is to run. */
export function hasWritten(root: GroupStep): boolean {
  return leavesOf(root).some(step => step.writtenAt !== undefined);
}
