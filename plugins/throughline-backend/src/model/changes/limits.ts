/** What one reading of a Git host may cost, and store. */
export const CHANGE_LIMITS = {
  /** In each direction of a range. */
  commits: 1_000,
  /** Commits of a range for which the host is asked which pull request brought them. */
  lookUps: 100,
  /** GitHub lists no more. */
  commitsOfPullRequest: 250,
  /** Commits in all the stored ranges that are put together for one list. */
  composed: 10_000,
  /** Characters of a subject, a title or a name. */
  text: 200,
  /** Of one commit or pull request. */
  tickets: 10,
  coAuthors: 20,
};
