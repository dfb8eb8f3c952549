import { StepFailure } from '@throughline/backstage-plugin-node';
import type { HostedRepo, PullRequest } from '../gitHosts/HostedRepo';
import type { ReleasePullRequestTarget } from '../model/rollouts/types';
import type { StageKey } from '../model/stages';
import type { Proposal, ReleasePullRequestStep } from './types';

type Workloads = ReleasePullRequestStep['workloads'];

export const short = (commit: string) => commit.slice(0, 12);

/** Finds what the pull request must hold, and whether the base has that already. It writes nothing. */
export async function propose(
  repo: HostedRepo,
  { app, stage }: StageKey,
  workloads: Workloads,
  { base, head }: ReleasePullRequestTarget,
): Promise<{ proposal: Proposal; needed: boolean; merged?: PullRequest }> {
  const tip = await repo.headOf(base);
  if (!tip)
    throw new StepFailure(
      `${repo.url} has no branch ${base}. Create it, or ask the operator to change the stage's releasePullRequest.base`,
    );
  const commit = await newestCommit(repo, workloads, head);
  // Named for the commit, so that a retry or a later release of it finds the same pull request.
  const branch = `throughline-release/${app}/${stage}/${short(commit)}`;
  const earlier = await repo.findPullRequests({ head: branch, base });
  // After a squash or a rebase, only the pull request shows that the commit was merged.
  const merged = earlier.find(({ state }) => state === 'merged');
  const closedBefore = earlier
    .filter(({ state }) => state === 'closed')
    .map(({ number }) => number);
  return {
    proposal: { commit, branch, closedBefore },
    needed: !merged && !(await repo.contains(tip, commit)),
    merged,
  };
}

/** The one of the workloads' commits that holds all the others. */
async function newestCommit(
  repo: HostedRepo,
  workloads: Workloads,
  head: string | undefined,
): Promise<string> {
  const commits = new Map<string, string>();
  for (const { name, commit } of workloads) {
    const full = commit
      ? await repo.findCommit(commit)
      : head && (await repo.headOf(head));
    if (!full)
      throw new StepFailure(
        commit
          ? `${repo.url} has no commit ${commit}, which ${name} is said to be built from. Correct its origin, or release it with the right --origin-commit`
          : `${repo.url} has no branch ${head}. Release with --origin-commit ${name}=SHA`,
      );
    commits.set(full, `${name} at ${short(full)}`);
  }
  const all = [...commits.keys()];
  let [newest] = all;
  for (const commit of all)
    if (await repo.contains(commit, newest)) newest = commit;
  for (const commit of all)
    if (!(await repo.contains(newest, commit)))
      throw new StepFailure(
        `no one commit of ${repo.url} holds both ${commits.get(newest)} and ${commits.get(commit)}. Build them from one branch, and release again`,
      );
  return newest;
}
