import type { EngineServices, HeldStage } from '../../engine/loop/HeldStage';
import { literal } from '../../gitHosts/markdown';
import { repoKey } from '../../gitHosts/repoKey';
import type { Rollout } from '../../model/rollouts/types';
import { backoff } from '../../runtime/backoff';
import { logError } from '../../runtime/logError';
import { messageOf } from '../../runtime/messageOf';
import { StepDelay, StepFailure } from '../../workloads/RolloutContext';
import type { Withdrawal } from './types';

const LONGEST_PAUSE_MS = 60_000;

/** With no obstacle, nothing is left to do. */
interface Outcome {
  obstacle?: string;
  wakeAt?: number;
}

/** Closes the pull requests of the stage's ended rollouts, so that none can be merged over a later release. `current` is its newest rollout. */
export async function withdraw(
  stage: HeldStage,
  current: Rollout,
): Promise<Outcome> {
  const { memory } = stage.record;
  const due = memory.withdrawals ?? [];
  const now = stage.services.clock.now();
  const left = due.flatMap(one => attempt(stage, current, one, now) ?? []);
  if (due.some(one => !left.includes(one)))
    await stage.save({ memory: { ...memory, withdrawals: left } });
  if (left.length === 0) return {};

  const [{ head, repo, trouble }] = left;
  const pauses = left.map(({ pacing }) => pacing?.dueAt ?? 0);
  return {
    obstacle: `Waiting for the pull request from ${head} in ${repo} to be closed${trouble ? `: ${trouble}` : ''}`,
    wakeAt: Math.min(...pauses.filter(at => at > now)),
  };
}

/** Gives what is still to do. */
function attempt(
  { record, services }: HeldStage,
  { target }: Rollout,
  withdrawal: Withdrawal,
  now: number,
): Withdrawal | undefined {
  const { repo, head, comment, pacing } = withdrawal;
  if (pacing && now < pacing.dueAt) return withdrawal;
  const { app, stage, rolloutId } = record;
  try {
    const done = services.background.poll(
      `withdraw ${repo} ${head}`,
      () =>
        services.checkouts.inTurn(repo, head, () =>
          close(services, withdrawal),
        ),
      () => services.wake([{ app, stage, rolloutId, cluster: target.cluster }]),
    );
    return done ? undefined : withdrawal;
  } catch (error) {
    if (!(error instanceof StepFailure || error instanceof StepDelay))
      logError(
        services.logger,
        `Branch ${head} of ${repo} could not be withdrawn`,
        error,
      );
    const stillWritten =
      record.removal === undefined &&
      target.git !== undefined &&
      repoKey(target.git.repo) === repoKey(repo);
    // A repo that is gone must not hold up a stage that has left it.
    if (!comment || (error instanceof StepFailure && !stillWritten)) {
      services.logger.warn(
        `Branch ${head} and its pull request stay in ${repo}: ${messageOf(error)}`,
      );
      return undefined;
    }
    const failures = (pacing?.failures ?? 0) + 1;
    const dueAt =
      (error instanceof StepDelay && error.notBefore) ||
      now + Math.round(backoff(failures + 3, LONGEST_PAUSE_MS));
    return {
      ...withdrawal,
      trouble: messageOf(error),
      pacing: { failures, dueAt },
    };
  }
}

async function close(
  { gitHosts, logger }: EngineServices,
  { repo: url, head, base, comment }: Withdrawal,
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
