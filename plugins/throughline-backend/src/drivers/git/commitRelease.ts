import { assignmentsOf } from '@throughline/backstage-plugin-spec';
import { askHost } from '../../gitHosts/askHost';
import type { Rollout } from '../../model/rollouts/types';
import {
  StepFailure,
  type RolloutContext,
  type StepReport,
} from '../../workloads/RolloutContext';
import { stampsOf } from '../../workloads/writing/stamps';
import { claimKeys } from './claims';
import { commitMessage, trailerOf } from './commitMessage';
import { confirmWanted } from './confirmWanted';
import { setVersions } from './files/setVersions';
import type { Change, Tree } from './files/types';
import { writeRendered } from './files/writeRendered';
import { branchOf } from './names';
import { publish } from './publish';
import type { CommitStep, GitTarget } from './types';

export function gitOf({ target }: Rollout): GitTarget {
  if (!target.git) throw new StepFailure('the rollout stored no Git settings');
  return target.git;
}

/** Puts the release on the stage's branch or, for a pull request, on a branch of the rollout's own. Safe to repeat. */
export function commitRelease(
  context: RolloutContext,
  step: CommitStep,
): StepReport {
  const { rollout, services, now } = context;
  if (context.paused) return { step: { ...step, reason: context.paused } };
  const target = gitOf(rollout);
  const repo = services.gitHosts.repo(target.repo);
  const head = target.pullRequest ? branchOf(rollout) : undefined;
  const branch = head ?? target.branch;
  const work = () =>
    services.checkouts.inTurn(target.repo, branch, async () => {
      await confirmWanted(context);
      return services.checkouts.use(repo, checkout =>
        publish(checkout, {
          target,
          head,
          change: tree => changeOf(context, target, tree),
          message: changes =>
            commitMessage(rollout, { ...target, spanId: step.id, changes }),
          trailer: trailerOf(rollout),
          confirm: () => confirmWanted(context),
        }),
      );
    });

  const reason = step.pacing
    ? step.reason
    : `writing to ${branch} of ${repo.url}`;
  const asked = askHost(context, { ...step, reason }, 'commit', work);
  if (!asked.answered) return { step: asked.step, wakeAt: asked.wakeAt };

  const { outcome, commit, changes } = asked.value;
  const on = outcome === 'unchanged' ? target.branch : branch;
  return {
    step: {
      ...asked.step,
      state: 'Succeeded',
      reason:
        outcome === 'unchanged'
          ? `nothing to change: ${on} holds this release at ${commit.slice(0, 7)}`
          : `pushed ${commit.slice(0, 7)} to ${on}`,
      finishedAt: now,
      url: repo.commitUrl(commit),
      attributes: {
        'vcs.repository.url.full': repo.url,
        'vcs.ref.head.name': on,
        'vcs.ref.head.revision': commit,
      },
      ...(outcome === 'proposed'
        ? { proposed: commit, changes }
        : { revision: commit, writtenAt: now }),
    },
  };
}

async function changeOf(
  { rollout, snapshot, services }: RolloutContext,
  target: GitTarget,
  tree: Tree,
): Promise<Change> {
  if (target.edit) {
    const assignments = assignmentsOf(snapshot);
    const change = await setVersions(tree, target.edit, assignments);
    // After the head was read: if a stage takes over and pushes first, this push loses, and the claim is judged again.
    await claimKeys(services.store, rollout, assignments);
    return change;
  }
  return writeRendered(tree, target, {
    app: rollout.app,
    stage: rollout.stage,
    workloads: (rollout.plan?.workloads ?? []).map(({ name, objects }) => ({
      objects,
      stamps: stampsOf(rollout, name),
    })),
  });
}
