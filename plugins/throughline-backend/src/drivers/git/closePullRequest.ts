import { isFinished } from '@throughline/backstage-plugin-common';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import type {
  CleanUpContext,
  CleanUpReport,
} from '../../engine/registries/types';
import { literal } from '../../gitHosts/markdown';
import { repoKey } from '../../model/repoKey';
import { isDelivery, leavesOf } from '../../model/rollouts/tree';
import type { Rollout } from '../../model/rollouts/types';
import { backoff } from '../../runtime/backoff';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import type { GitServices } from './GitContext';
import { branchOf } from './names';
import { commitStepOf, GIT_DRIVER, gitOf } from './stored';
import type { LeftBranch } from './types';

const LONGEST_PAUSE_MS = 60_000;

type Services = Pick<GitServices, 'gitHosts' | 'checkouts' | 'logger'>;

/** What a rollout that has just ended may have left on the Git host. A step that never reported may still have pushed. */
export function branchesLeft(before: Rollout, after: Rollout): LeftBranch[] {
  const git = gitOf(after.target);
  if (!git?.pullRequest || isFinished(before.state) || !isFinished(after.state))
    return [];
  const commit = commitStepOf(after.root);
  if (commit?.startedAt === undefined || commit.revision) return [];
  const merged = leavesOf(after.root)
    .filter(isDelivery)
    .some(({ kind, revision }) => kind === 'merge' && revision);
  return [
    {
      kind: commit.kind,
      driver: GIT_DRIVER,
      action: 'stop',
      repo: git.repo,
      head: branchOf(after),
      base: git.branch,
      comment: merged ? undefined : after.reason,
    },
  ];
}

/** Closes an ended rollout's pull request, so that it cannot be merged over a later release, and deletes its branch. */
export function closePullRequest(
  services: Services,
  context: CleanUpContext,
  left: LeftBranch,
): CleanUpReport<LeftBranch> {
  const next = attempt(services, context, left);
  if (!next) return {};
  const { head, repo, trouble, pacing } = next;
  return {
    next,
    obstacle: `Waiting for the pull request from ${head} in ${repo} to be closed${trouble ? `: ${trouble}` : ''}`,
    wakeAt: pacing && pacing.dueAt > context.now ? pacing.dueAt : undefined,
  };
}

/** Gives what is still to do. */
function attempt(
  services: Services,
  { target, now, inBackground }: CleanUpContext,
  left: LeftBranch,
): LeftBranch | undefined {
  const { checkouts, logger } = services;
  const { repo, head, comment, pacing } = left;
  if (pacing && now < pacing.dueAt) return left;
  try {
    const done = inBackground(`close ${repo} ${head}`, () =>
      checkouts.inTurn(repo, head, () => closeOnHost(services, left)),
    );
    return done ? undefined : left;
  } catch (error) {
    if (!(error instanceof StepFailure || error instanceof StepDelay))
      logError(
        logger,
        `Branch ${head} of ${repo} could not be taken away`,
        error,
      );
    const written = target && gitOf(target)?.repo;
    const stillWritten =
      written !== undefined && repoKey(written) === repoKey(repo);
    // A repo that is gone must not hold up a stage that has left it.
    if (!comment || (error instanceof StepFailure && !stillWritten)) {
      logger.warn(
        `Branch ${head} and its pull request stay in ${repo}: ${messageOf(error)}`,
      );
      return undefined;
    }
    const failures = (pacing?.failures ?? 0) + 1;
    const dueAt =
      (error instanceof StepDelay && error.notBefore) ||
      now + Math.round(backoff(failures + 3, LONGEST_PAUSE_MS));
    return { ...left, trouble: messageOf(error), pacing: { failures, dueAt } };
  }
}

async function closeOnHost(
  { gitHosts, logger }: Services,
  { repo: url, head, base, comment }: LeftBranch,
): Promise<void> {
  const repo = gitHosts.repo(url);
  if (comment) {
    const found = await repo.findPullRequests({ head, base });
    for (const { number } of found.filter(({ state }) => state === 'open'))
      await repo.closePullRequest(
        number,
        `Throughline closed this, since its rollout has ended: ${literal(comment)}`,
      );
  }
  try {
    await repo.deleteBranch(head);
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    logger.warn(`Branch ${head} stays in ${url}: ${error.message}`);
  }
}
