import type { PruneStep } from '../../model/rollouts/steps';
import { removeObject } from '../../workloads/writing/writeObjects';
import type { StepKind } from '../registries/types';

/** Deletes what earlier rollouts made and this release no longer has, in a stage that owns its objects. */
export const pruneKind: StepKind<PruneStep> = {
  kind: 'prune',
  async run(context, step) {
    const stale = context.rollout.plan?.stale ?? [];
    for (const ref of stale) await removeObject(context, ref);
    const reason = `removed ${stale.map(({ kind, name }) => `${kind} ${name}`).join(', ')}`;
    return { step: { ...step, state: 'Succeeded', reason } };
  },
};
