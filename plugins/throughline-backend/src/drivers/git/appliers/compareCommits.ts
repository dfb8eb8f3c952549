import { askHost, type PacedStep } from '../../../gitHosts/askHost';
import { isDelivery, leavesOf } from '../../../model/rollouts/tree';
import type { Rollout } from '../../../model/rollouts/types';
import type {
  EvidenceStep,
  TrackedValue,
} from '../../../workloads/evidence/types';
import type { GitContext } from '../GitContext';
import { compareCommit, type Comparison } from './compareCommit';

export interface GitEvidenceStep extends EvidenceStep, PacedStep {
  /** Of the commits that are reported now. */
  comparisons?: Record<string, Comparison>;
}

/** The commit of the stage's branch that holds the release. */
export const commitOf = ({ root }: Rollout): string =>
  leavesOf(root)
    .filter(isDelivery)
    .findLast(({ revision }) => revision)?.revision ?? '';

/** Compares applied commits with the rollout's, and keeps the answers on the step. `pending`: the first that has none yet. */
export function compareCommits(
  context: GitContext,
  stored: GitEvidenceStep,
  commits: string[],
  values: TrackedValue[],
): { step: GitEvidenceStep; wakeAt?: number; pending?: string } {
  const ours = commitOf(context.rollout);
  const comparisons: Record<string, Comparison> = {};
  for (const commit of commits) {
    // A pull request may have been edited before its merge.
    const known: Comparison | undefined =
      ours.startsWith(commit) && !context.destination.pullRequest
        ? { kinship: 'contains' }
        : stored.comparisons?.[commit];
    if (known) comparisons[commit] = known;
  }
  let step: GitEvidenceStep = { ...stored, comparisons };
  // One at a time, since they share the step's pacing.
  for (const commit of new Set(commits.filter(each => !comparisons[each]))) {
    const asked = askHost(context, step, commit, () =>
      compareCommit(context, commit, ours, values),
    );
    step = asked.step;
    if (!asked.answered) return { step, wakeAt: asked.wakeAt, pending: commit };
    comparisons[commit] = asked.value;
  }
  return { step };
}
