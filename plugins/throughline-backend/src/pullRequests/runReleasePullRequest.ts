import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Store } from '../database/Store';
import type { Changes } from '../engine/changes/Changes';
import { sidesOfRollout } from '../engine/changes/sides';
import { askHost } from '../gitHosts/askHost';
import { awaitMerge, type PullRequestServices } from '../gitHosts/awaitMerge';
import type { PullRequest } from '../gitHosts/HostedRepo';
import {
  link,
  literal,
  pullRequestBody,
  type BodyLinks,
} from '../gitHosts/markdown';
import type { LeafReport } from '../model/rollouts/steps';
import type { ReleasePullRequestTarget } from '../model/rollouts/types';
import type { RolloutContext } from '../workloads/RolloutContext';
import { listChanges } from './listChanges';
import { propose, short } from './propose';
import type { Proposal, ReleasePullRequestStep } from './types';

type Step = ReleasePullRequestStep;
type Context = RolloutContext &
  PullRequestServices & { links: BodyLinks; store: Store; changes: Changes };

/** The pull request is opened without the list of commits rather than later than this. */
const COMMITS_MS = 3_000;

/** Decides what to propose, opens the pull request, and may wait for it. Each part is stored before the next begins. */
export async function runReleasePullRequest(
  context: Context,
  step: Step,
): Promise<LeafReport<Step>> {
  const target = context.rollout.target.releasePullRequest;
  if (!target) throw new StepFailure('the stage has no releasePullRequest');
  const { repo, proposal, number } = step;
  if (!proposal) return decide(context, step, target);
  if (number === undefined) return open(context, step, proposal, target);
  const { merged, ...report } = awaitMerge(context, step, { repo, number });
  return merged
    ? succeed(context, report.step, describe(merged, proposal))
    : report;
}

function decide(
  context: Context,
  step: Step,
  target: ReleasePullRequestTarget,
): LeafReport<Step> {
  const { rollout, gitHosts, now } = context;
  const asked = askHost(context, step, 'propose', () =>
    propose(gitHosts.repo(step.repo), rollout, step.workloads, target),
  );
  if (!asked.answered) return asked;
  const { proposal, needed, merged } = asked.value;
  const decided: Step = {
    ...asked.step,
    proposal,
    reason: `opening it in ${step.repo}`,
    attributes: {
      ...step.attributes,
      'vcs.ref.head.revision': proposal.commit,
    },
  };
  if (needed) return { step: decided, wakeAt: now };
  return succeed(
    context,
    merged ? withPullRequest(decided, merged) : decided,
    `nothing to merge: ${target.base} of ${step.repo} has ${short(proposal.commit)} already`,
  );
}

async function open(
  context: Context,
  step: Step,
  proposal: Proposal,
  { base, wait }: ReleasePullRequestTarget,
): Promise<LeafReport<Step>> {
  if (context.paused) return { step: { ...step, reason: context.paused } };
  await context.confirm();
  const asked = askHost(context, step, 'open', () =>
    adoptOrOpen(context, step, proposal, base),
  );
  if (!asked.answered) return asked;
  const opened = withPullRequest(asked.step, asked.value);
  if (!wait) return succeed(context, opened, describe(asked.value, proposal));
  return {
    step: { ...opened, reason: `waiting for ${opened.url} to be merged` },
    wakeAt: context.now,
  };
}

async function adoptOrOpen(
  { rollout, gitHosts, links, store, changes }: Context,
  step: Step,
  { commit, branch, closedBefore }: Proposal,
  base: string,
): Promise<PullRequest> {
  const repo = gitHosts.repo(step.repo);
  const own = (await repo.findPullRequests({ head: branch, base })).find(
    ({ number, state }) => state !== 'closed' || !closedBefore.includes(number),
  );
  if (own) return own;

  await repo.createBranch(branch, commit);
  if ((await repo.headOf(branch)) !== commit)
    throw new StepFailure(
      `the branch ${branch} of ${repo.url} is no longer at the released commit. Delete it, and retry`,
    );
  const { app, release, stage } = rollout;
  const list = await changes.read(
    await sidesOfRollout(store, rollout),
    COMMITS_MS,
  );
  return repo.openPullRequest({
    head: branch,
    base,
    title: `Release ${release} of ${app} to ${stage}`,
    body: pullRequestBody(rollout, links, [
      `Release ${release} of ${literal(app)} is going to ${literal(stage)}. This brings ${literal(base)} up to ${link(short(commit), repo.commitUrl(commit))}, for:`,
      step.workloads
        .map(({ name, image }) => `- ${literal(name)}: ${literal(image)}`)
        .join('\n'),
      ...listChanges(list, repo.url),
      rollout.target.releasePullRequest?.wait
        ? 'The rollout waits for the merge, and fails if this is closed without one.'
        : 'The rollout does not wait for the merge.',
    ]),
  });
}

function withPullRequest(step: Step, { number, url }: PullRequest): Step {
  const attributes = { ...step.attributes, 'vcs.change.id': String(number) };
  return { ...step, number, url, attributes };
}

function describe(
  { url, state, headCommit }: PullRequest,
  { commit }: Proposal,
): string {
  // Resolving a conflict moves it, so that is no failure.
  const moved =
    headCommit === commit
      ? ''
      : `. Someone moved its branch from the released ${short(commit)} to ${short(headCommit)}`;
  return `${url} is ${state}${moved}`;
}

function succeed(
  { now }: Context,
  step: Step,
  reason: string,
): LeafReport<Step> {
  return { step: { ...step, state: 'Succeeded', reason, finishedAt: now } };
}
