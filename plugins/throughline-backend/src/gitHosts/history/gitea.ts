import { unless } from '../http';
import {
  toHostCommit,
  toHostPullRequest,
  type CommitReply,
  type PullReply,
} from './restReplies';
import type { HistoryApi, HostCommit } from './types';

/** Gitea's own default for the longest page. An operator may have lowered it. */
const PAGE = 50;
const BARE = 'stat=false&verification=false&files=false';

type Get = <T>(
  path: string,
) => Promise<{ body: T; headers: Record<string, string | undefined> }>;

export function giteaHistory(get: Get): HistoryApi {
  async function list(path: string, atLeast: number): Promise<HostCommit[]> {
    const commits: HostCommit[] = [];
    for (let page = 1; commits.length < atLeast; page++) {
      const { body, headers } = await get<CommitReply[]>(
        `${path}&limit=${PAGE}&page=${page}`,
      );
      commits.push(...body.map(toHostCommit));
      if (body.length === 0 || headers['x-hasmore'] === 'false') break;
    }
    return commits;
  }

  return {
    commit: async id =>
      toHostCommit(
        (
          await get<CommitReply>(
            `/git/commits/${encodeURIComponent(id)}?${BARE}`,
          )
        ).body,
      ),
    // The route for comparing has no pages, and loads every commit between the two.
    between: (base, head, atLeast) =>
      list(`/commits?sha=${head}&not=${base}&${BARE}`, atLeast),
    pullRequest: async number =>
      toHostPullRequest((await get<PullReply>(`/pulls/${number}`)).body),
    async pullRequestOf(sha) {
      const found = await unless([404], get<PullReply>(`/commits/${sha}/pull`));
      return found && toHostPullRequest(found.body);
    },
    commitsOf: (number, atLeast) =>
      list(`/pulls/${number}/commits?${BARE}`, atLeast),
  };
}
