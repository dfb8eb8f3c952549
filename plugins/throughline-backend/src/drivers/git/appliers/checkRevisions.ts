import { StepFailure } from '@throughline/backstage-plugin-node';
import { keepWaiting } from '../../../workloads/arrival/keepWaiting';
import type { CheckRevisions } from '../../../workloads/evidence/types';
import type { GitServices } from '../GitContext';
import { gitOf } from '../stored';
import { compareCommits } from './compareCommits';
import { commitIn } from './reports';

/** For a driver that follows this one, and has had the branch's head applied. That may already be past the rollout's commit. */
export const checkRevisions =
  (services: GitServices): CheckRevisions =>
  (context, stored, { revisions, values }) => {
    const destination = gitOf(context.rollout.target);
    if (!destination?.edit) return { step: stored };
    const commits = revisions.flatMap(revision => commitIn(revision) ?? []);
    const {
      step,
      wakeAt = Infinity,
      pending,
    } = compareCommits(
      { ...context, ...services, destination },
      stored,
      commits,
      values,
    );
    if (pending) {
      const cause = `commit ${pending.slice(0, 7)} is being read from ${destination.repo}`;
      const report = keepWaiting(context, step, cause);
      return {
        ...report,
        pending: true,
        wakeAt: Math.min(wakeAt, report.wakeAt ?? Infinity),
      };
    }
    for (const commit of commits) {
      const { lost = [] } = step.comparisons?.[commit] ?? {};
      if (lost.length > 0)
        throw new StepFailure(
          `commit ${commit.slice(0, 7)} was applied, in which somebody has reverted or overwritten the ${lost.join(', ')}. Retry to write the release again`,
        );
    }
    return { step };
  };
