import { isFinished } from '@throughline/backstage-plugin-common';
import {
  describeLeaf,
  describeSuccess,
  describeWait,
  subjectOf,
} from './reasons';
import type { GroupStep, LeafStep, Step } from './steps';
import { isCheck, isGroup, leavesOf, walk, withChildren } from './tree';

/**
 * Decides what starts and what ends, given what the running steps have reported. After a failure
 * nothing new starts, but a step that must finish is waited for. `start` gives a step what its kind stores before it first acts.
 */
export function advance(
  root: GroupStep,
  now: number,
  start: (step: LeafStep) => LeafStep = step => step,
): GroupStep {
  const halted = firstFailure(root) !== undefined;
  const awaited = new Set(
    walk(root)
      .filter(({ step }) => step.after && step.state === 'Pending')
      .flatMap(({ step }) => step.after),
  );
  const passedIn = (tree: GroupStep) =>
    new Set(
      (awaited.size > 0 ? walk(tree) : [])
        .filter(({ step }) => awaited.has(step.id) && hasPassed(step))
        .map(({ step }) => step.id),
    );
  const passed = passedIn(root);
  const next = advanceGroup(root, { now, halted, passed, start });
  // A group that has just ended may be what a step in another waits for.
  return passedIn(next).size > passed.size && !isFinished(next.state)
    ? advance(next, now, start)
    : next;
}

interface Moment {
  now: number;
  halted: boolean;
  /** The ids of the steps that have passed, of those that another comes `after`. */
  passed: Set<string>;
  start(step: LeafStep): LeafStep;
}

/** Ends a step and all that is unfinished in it. What had not started is skipped. */
export function close<S extends Step>(
  step: S,
  state: 'Failed' | 'Superseded' | 'Aborted',
  reason: string,
  now: number,
): S {
  if (isFinished(step.state)) return step;
  const started = step.startedAt !== undefined;
  const own = started
    ? { state, reason, finishedAt: now }
    : {
        state: 'Skipped',
        reason:
          state === 'Superseded'
            ? 'not run: the rollout was superseded'
            : 'not run: the rollout had stopped',
      };
  if (!isGroup(step)) return { ...step, ...own };
  // Only what failed itself says Failed.
  const children = step.children.map(child =>
    state === 'Failed' && !firstFailure(child) && child.startedAt !== undefined
      ? close(
          child,
          'Aborted',
          'no longer waited for: another step failed',
          now,
        )
      : close(child, state, reason, now),
  );
  return { ...step, ...own, children };
}

function advanceGroup(group: GroupStep, moment: Moment): GroupStep {
  const { now } = moment;
  const children = [...group.children];
  const needsAreMet = judgeNeeds(group.children);
  for (const wave of [...new Set(children.map(child => child.wave))].sort(
    (a, b) => a - b,
  )) {
    children.forEach((child, index) => {
      if (child.wave === wave && needsAreMet(child))
        children[index] = advanceStep(child, moment);
    });
    if (!children.every(child => child.wave !== wave || hasPassed(child)))
      break;
  }

  const next: GroupStep = withChildren(
    group.state === 'Running' && group.startedAt !== undefined
      ? group
      : { ...group, state: 'Running', startedAt: group.startedAt ?? now },
    children,
  );
  const saying = (reason: string) =>
    reason === next.reason ? next : { ...next, reason };
  if (children.every(hasPassed))
    return {
      ...next,
      state: 'Succeeded',
      reason: describeSuccess(next),
      finishedAt: now,
    };

  const running = leavesOf(next, leaf => leaf.state === 'Running');
  const failure = firstFailure(next);
  if (!failure)
    return saying(
      describeWait(running, group) ??
        (group.kind === 'workload'
          ? 'waiting for the release to be delivered'
          : group.reason),
    );
  const finishing = running.find(leaf => leaf.mustFinish);
  return finishing
    ? saying(
        `${describeLeaf(failure, group)}. Waiting for ${subjectOf(finishing).toLowerCase()} to end`,
      )
    : close(next, 'Failed', describeLeaf(failure, group), now);
}

function advanceStep(step: Step, moment: Moment): Step {
  const { now, halted, passed } = moment;
  const held = halted || step.after?.some(id => !passed.has(id));
  if (isFinished(step.state) || (held && step.state === 'Pending')) return step;
  if (isGroup(step)) return advanceGroup(step, moment);
  if (step.state === 'Running') return step;
  return moment.start({
    ...step,
    state: 'Running',
    reason: 'starting',
    startedAt: now,
  });
}

/** A skipped check passes its own needs on, so that what comes after it keeps its place. Each check is judged once. */
function judgeNeeds(siblings: Step[]): (step: Step) => boolean {
  let byName: Map<string, Step> | undefined;
  const skipped = new Map<Step, boolean>();
  const isMet = (need: string): boolean => {
    byName ??= new Map(siblings.map(sibling => [sibling.name, sibling]));
    const sibling = byName.get(need);
    if (sibling?.state !== 'Skipped') return !sibling || hasPassed(sibling);
    if (!skipped.has(sibling)) skipped.set(sibling, areMet(sibling));
    return skipped.get(sibling) === true;
  };
  function areMet(step: Step): boolean {
    return !isCheck(step) || (step.needs?.every(isMet) ?? true);
  }
  return step => step.state !== 'Pending' || areMet(step);
}

function hasPassed(step: Step): boolean {
  return (
    step.state === 'Succeeded' ||
    step.state === 'Skipped' ||
    (step.state === 'Failed' && !blocks(step))
  );
}

function blocks(step: Step): boolean {
  return !isCheck(step) || step.blocking !== false;
}

export function firstFailure(step: Step): LeafStep | undefined {
  const failed = leavesOf(
    step,
    leaf => leaf.state === 'Failed' && blocks(leaf),
  );
  return failed.sort((a, b) => (a.finishedAt ?? 0) - (b.finishedAt ?? 0))[0];
}

/** Whether only faults in Throughline have failed the rollout. */
export function failedInternally(root: GroupStep): boolean {
  if (root.internal) return true;
  const failed = leavesOf(
    root,
    leaf => leaf.state === 'Failed' && blocks(leaf),
  );
  return failed.length > 0 && failed.every(({ internal }) => internal);
}
