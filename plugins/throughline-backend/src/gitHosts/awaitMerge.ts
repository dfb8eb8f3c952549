import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Settings } from '../config/settings';
import type { StepBase } from '../model/rollouts/steps';
import type { Turn } from '../model/rollouts/turn';
import { askHost, type PacedStep } from './askHost';
import type { GitHosts } from './GitHosts';
import type { PullRequest } from './HostedRepo';
import type { RepoEvents } from './RepoEvents';

export interface PullRequestServices {
  gitHosts: GitHosts;
  repoEvents: RepoEvents;
  settings: Pick<Settings, 'git'>;
}

/**
 * Waits for a pull request. Until `merged` is given, the answer is the step's report. One that is closed unmerged
 * throws `StepFailure`. The host is asked at each poll interval, and at once after an event in the repo.
 */
export function awaitMerge<S extends StepBase & PacedStep>(
  context: Pick<Turn, 'now' | 'inBackground' | 'wake'> & PullRequestServices,
  step: S,
  { repo, number }: { repo: string; number: number },
): { step: S; wakeAt?: number; merged?: PullRequest } {
  const { gitHosts, repoEvents, settings, now } = context;
  repoEvents.follow(step.id, repo, context.wake);
  // An event that came while the host was being asked may be news too.
  const heardSince = (time: number) =>
    (repoEvents.lastEventAt(repo) ?? -Infinity) >= time;

  const { dueAt = 0, askedAt } = step.pacing ?? {};
  if (askedAt !== undefined && now < dueAt && !heardSince(askedAt))
    return { step, wakeAt: dueAt };

  const asked = askHost(context, step, `merge/${number}`, () =>
    gitHosts.repo(repo).getPullRequest(number),
  );
  if (!asked.answered) return { step: asked.step, wakeAt: asked.wakeAt };
  const { state, url } = asked.value;
  if (state === 'merged') return { step: asked.step, merged: asked.value };
  if (state === 'closed')
    throw new StepFailure(
      `${url} was closed without being merged. Retry the rollout to open a new one`,
    );
  const pacing = {
    askedAt: asked.askedAt,
    dueAt: now + settings.git.pollIntervalMs,
  };
  return {
    step: { ...asked.step, pacing, reason: `waiting for ${url} to be merged` },
    wakeAt: heardSince(asked.askedAt) ? now : pacing.dueAt,
  };
}
