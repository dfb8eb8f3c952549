import type { Octokit } from '@octokit/rest';
import { unless } from '../http';
import { toHostCommit, toHostPullRequest } from './restReplies';
import type { HistoryApi, HostCommit } from './types';

const PAGE = 100;

export function githubHistory(
  { rest: { pulls, repos } }: Octokit,
  repo: { owner: string; repo: string },
): HistoryApi {
  return {
    commit: async ref =>
      toHostCommit((await repos.getCommit({ ...repo, ref, per_page: 1 })).data),
    async between(base, head, atLeast) {
      const read = async (page: number) =>
        (
          await repos.compareCommitsWithBasehead({
            ...repo,
            basehead: `${base}...${head}`,
            per_page: PAGE,
            page,
          })
        ).data;
      // The pages go from old to new, and only the first tells how many there are.
      const first = await read(1);
      const commits: HostCommit[] = [];
      for (
        let page = Math.ceil(first.total_commits / PAGE);
        page >= 1 && commits.length < atLeast;
        page--
      ) {
        const reply = page === 1 ? first : await read(page);
        commits.push(...reply.commits.map(toHostCommit).reverse());
      }
      return commits;
    },
    pullRequest: async number =>
      toHostPullRequest(
        (await pulls.get({ ...repo, pull_number: number })).data,
      ),
    async pullRequestOf(sha) {
      const found = await unless(
        [422],
        repos.listPullRequestsAssociatedWithCommit({
          ...repo,
          commit_sha: sha,
        }),
      );
      const merged = found?.data.filter(pull => pull.merged_at) ?? [];
      // A fork's commits lead to the pull requests of the repo that it came from, whose numbers mean nothing here.
      const into = (fullName: string) =>
        merged.find(
          ({ base }) =>
            base.repo.full_name.toLowerCase() === fullName.toLowerCase(),
        );
      if (merged.length === 0) return undefined;
      const own =
        into(`${repo.owner}/${repo.repo}`) ??
        // A repo that was renamed still answers at its old name.
        into((await repos.get({ ...repo })).data.full_name);
      return own && toHostPullRequest(own);
    },
    async commitsOf(number, atLeast) {
      const commits: HostCommit[] = [];
      for (let page = 1; commits.length < atLeast; page++) {
        const { data } = await pulls.listCommits({
          ...repo,
          pull_number: number,
          per_page: PAGE,
          page,
        });
        commits.push(...data.map(toHostCommit));
        if (data.length < PAGE) break;
      }
      return commits.reverse();
    },
  };
}
