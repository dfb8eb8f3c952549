import { digest } from '../../runtime/digest';
import type { GroupStep, Step } from './steps';
import { isGroup, type Visit } from './tree';

export interface ChangedStep extends Visit {
  /** Absent if the step is new. */
  before?: Step;
  /** Its place in a walk of the whole tree. */
  position: number;
}

/**
 * The steps that are not the very objects that they were, each before its children. A turn copies only what it changes, so
 * what follows from it costs no more in a rollout of many steps.
 */
export function changedSteps(
  earlierRoot: GroupStep | undefined,
  root: GroupStep,
): ChangedStep[] {
  const changes: ChangedStep[] = [];
  let position = 0;
  const visit = (step: Step, before?: Step, parent?: GroupStep) => {
    if (step === before) {
      position += sizeOf(step);
      return;
    }
    changes.push({ step, parent, before, position: position++ });
    if (!isGroup(step)) return;
    const earlier = before && isGroup(before) ? before.children : [];
    let byId: Map<string, Step> | undefined;
    step.children.forEach((child, index) => {
      // Planning puts steps in front of others.
      if (earlier[index]?.id !== child.id)
        byId ??= new Map(earlier.map(other => [other.id, other]));
      visit(child, byId ? byId.get(child.id) : earlier[index], step);
    });
  };
  visit(root, earlierRoot);
  return changes;
}

/** Whether the two trees would be stored alike. */
export function areSameSteps(earlierRoot: GroupStep, root: GroupStep): boolean {
  return changedSteps(earlierRoot, root).every(
    ({ step, before }) => before && haveSameFields(step, before),
  );
}

function haveSameFields(step: Step, other: Step): boolean {
  const [a, b] = [step, other].map((each): Record<string, unknown> => ({
    ...each,
    children: isGroup(each) && each.children.length,
  }));
  return Object.keys({ ...a, ...b }).every(
    key => a[key] === b[key] || digest([a[key]]) === digest([b[key]]),
  );
}

function sizeOf(step: Step): number {
  return isGroup(step)
    ? step.children.reduce((sum, child) => sum + sizeOf(child), 1)
    : 1;
}
