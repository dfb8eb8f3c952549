import type { GroupStep } from '../../model/rollouts/steps';
import { leavesOf } from '../../model/rollouts/tree';
import { isStartedTask } from './attempts';

/** Each running task asks, and all get the answer that was worked out for the first. */
const answers = new WeakMap<GroupStep, { now: number; queued: Set<string> }>();

/** The ids of the running tasks that must wait because the stage has as many Jobs as it may. */
export function queuedTasks(
  root: GroupStep,
  limit: number,
  now: number,
): Set<string> {
  const known = answers.get(root);
  if (known?.now === now) return known.queued;
  const due = leavesOf(root, ({ state }) => state === 'Running')
    .filter(isStartedTask)
    .flatMap(({ id, attempts }) => {
      const { notBefore, uid } = attempts[attempts.length - 1];
      return notBefore <= now ? [{ id, hasJob: uid !== undefined }] : [];
    });
  const room = Math.max(0, limit - due.filter(({ hasJob }) => hasJob).length);
  const queued = new Set(
    due
      .filter(({ hasJob }) => !hasJob)
      .slice(room)
      .map(({ id }) => id),
  );
  answers.set(root, { now, queued });
  return queued;
}
