import { askHost } from '../../gitHosts/askHost';
import { explainLeft } from '../../model/releases/takenValues';
import { entriesOf } from '../../model/rollouts/planEntries';
import type { LeafReport } from '../../model/rollouts/steps';
import { stampsOf } from '../../workloads/writing/stamps';
import { commitMessage, trailerOf } from './commitMessage';
import { confirmWanted } from '../../engine/stages/confirmWanted';
import { editVersions, type TakenKey, type VersionEdit } from './editVersions';
import type { Tree } from './files/types';
import { writeRendered } from './files/writeRendered';
import type { GitContext } from './GitContext';
import { handOverCounts } from './handOverCounts';
import { branchOf } from './names';
import { publish } from './publish';
import { recoverTakenKeys } from './recoverTakenKeys';
import type { CommitStep } from './types';

/** Puts the release on the stage's branch or, for a pull request, on a branch of the rollout's own. Safe to repeat. */
export function commitRelease(
  context: GitContext,
  step: CommitStep,
): LeafReport<CommitStep> {
  const { rollout, destination, gitHosts, checkouts, now } = context;
  const repo = gitHosts.repo(destination.repo);
  const head = destination.pullRequest ? branchOf(rollout) : undefined;
  const branch = head ?? destination.branch;
  const write = (askedAt: number) =>
    checkouts.inTurn(destination.repo, branch, async () => {
      await confirmWanted(context);
      const handedOver = await handOverCounts(context);
      const recovered = await recoverTakenKeys(context);
      return checkouts.use(repo, async checkout => {
        const published = await publish(checkout, {
          destination,
          head,
          askedAt,
          signingKey: context.settings.git.signingKey,
          change: tree => changeOf(context, tree, recovered),
          message: changes =>
            commitMessage(rollout, {
              ...destination,
              spanId: step.id,
              changes,
            }),
          trailer: trailerOf(rollout),
          confirm: () => confirmWanted(context),
        });
        // Each push is of a commit made just before it, however long the step has tried, and whichever process pushed.
        const landedAt =
          published.outcome === 'landed'
            ? await checkout.objects.timeOf(published.commit)
            : undefined;
        return { ...published, landedAt, handedOver };
      });
    });

  const reason = step.pacing
    ? step.reason
    : `writing to ${branch} of ${repo.url}`;
  const asked = askHost(context, { ...step, reason }, 'commit', () =>
    write(performance.now()),
  );
  if (!asked.answered) return { step: asked.step, wakeAt: asked.wakeAt };

  const { outcome, commit, change, landedAt, handedOver } = asked.value;
  const on = outcome === 'unchanged' ? destination.branch : branch;
  return {
    step: {
      ...asked.step,
      state: 'Succeeded',
      reason: [
        outcome === 'unchanged'
          ? `nothing to change: ${on} holds this release at ${commit.slice(0, 7)}`
          : `pushed ${commit.slice(0, 7)} to ${on}`,
        explainLeft(change.left),
      ]
        .filter(Boolean)
        .join('. '),
      finishedAt: now,
      url: repo.commitUrl(commit),
      attributes: {
        'vcs.repository.url.full': repo.url,
        'vcs.ref.head.name': on,
        'vcs.ref.head.revision': commit,
      },
      rewrote: change.rewrote,
      renamedImages: change.renamedImages,
      ...(handedOver.length > 0 && { handedOver }),
      ...(outcome === 'unchanged' && { changedNothing: true }),
      ...(outcome === 'proposed'
        ? { proposed: commit, changes: change.summary }
        : { revision: commit, writtenAt: now, landedAt }),
    },
  };
}

async function changeOf(
  context: GitContext,
  tree: Tree,
  recovered: TakenKey[],
): Promise<VersionEdit> {
  const { rollout, destination } = context;
  if (destination.edit)
    return editVersions(context, tree, destination.edit, recovered);
  return writeRendered(tree, destination, {
    app: rollout.app,
    stage: rollout.stage,
    workloads: entriesOf(rollout.plan).map(({ name, objects, autoscaler }) => ({
      objects,
      autoscaler,
      stamps: stampsOf(rollout, name),
    })),
    mounted: rollout.plan?.mounted,
  });
}
