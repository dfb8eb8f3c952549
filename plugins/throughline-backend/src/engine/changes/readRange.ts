import { StepFailure } from '@throughline/backstage-plugin-node';
import type { HostCommit } from '../../gitHosts/history/types';
import type { HostedRepo } from '../../gitHosts/HostedRepo';
import { CHANGE_LIMITS } from '../../model/changes/limits';
import type { Commit, CommitRange, RangeKey } from '../../model/changes/types';
import { asSentence } from '../../runtime/asSentence';
import type { FindTickets } from './findTickets';
import { toCommit, toMergedPullRequest } from './toCommit';

/** A refusal lasts until someone corrects a token or pushes a commit. */
const REFUSED_MS = 60_000;
/** A host announces a push before it marks the pull request as merged, so a new commit is asked about once more. */
const JUST_MERGED = { withinMs: 120_000, askAgainMs: 10_000 };
const NAMES_PULL_REQUEST = /\(#\d+\)$/;

export interface RangeReader {
  repo: Pick<HostedRepo, 'url' | 'commitUrl' | 'history'>;
  findTickets: FindTickets;
  now: number;
  /** It has been read before. */
  isRepeat: boolean;
}

export function refusedRange(
  key: RangeKey,
  gap: string,
  now: number,
): CommitRange {
  const staleAt = now + REFUSED_MS;
  return { ...key, added: [], removed: [], partial: true, gap, staleAt };
}

/** Asks the Git host. A refusal becomes the range's gap, and an outage throws `StepDelay`. */
export async function readRange(
  reader: RangeReader,
  key: RangeKey,
): Promise<CommitRange> {
  try {
    return await read(reader, key);
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    return refusedRange(key, asSentence(error.message), reader.now);
  }
}

async function read(reader: RangeReader, key: RangeKey): Promise<CommitRange> {
  const { repo, now } = reader;
  const { history } = repo;
  const head = await history.commit(key.head);
  if (!head)
    return refusedRange(key, `${repo.url} has no commit ${key.head}.`, now);
  const base = key.base ? await history.commit(key.base) : undefined;
  // With nothing to compare it to, a merge stands for what it brought to its branch.
  const start = base?.sha ?? head.parents.at(0);
  const limit = CHANGE_LIMITS.commits;
  const isOneStep = head.parents.length < 2 && head.parents.at(0) === start;
  const gained =
    start && !isOneStep
      ? await history.between(start, head.sha, limit + 1)
      : [head];
  const isForward = gained.some(({ parents }) => parents.includes(start ?? ''));
  const lost =
    base && !isForward
      ? await history.between(head.sha, base.sha, limit + 1)
      : [];

  const [added, removed] = [gained, lost].map(commits =>
    commits.slice(0, limit).map(commit => store(reader, commit)),
  );
  const range: CommitRange = { ...key, added, removed };
  if (key.base && !base) {
    range.partial = true;
    range.gap = `${repo.url} has no commit ${key.base}, so the commits since then cannot be listed.`;
  } else if (Math.max(gained.length, lost.length) > limit) {
    range.partial = true;
    range.gap = `More than ${limit.toLocaleString('en')} commits of ${repo.url} lie between two releases, and only the newest of them are known.`;
  }
  try {
    const parents = new Map(
      [...gained, ...lost].map(commit => [commit.sha, commit.parents]),
    );
    for (const commits of [added, removed]) {
      const gap = await addPullRequests(reader, commits, parents);
      range.gap ??= gap;
    }
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    range.gap ??= asSentence(error.message);
    range.staleAt = now + REFUSED_MS;
  }
  if (
    !reader.isRepeat &&
    added.length > 0 &&
    !added[0].pullRequest &&
    now - head.committedAt < JUST_MERGED.withinMs
  )
    range.staleAt ??= now + JUST_MERGED.askAgainMs;
  return range;
}

function store({ repo, findTickets }: RangeReader, commit: HostCommit): Commit {
  return toCommit(commit, repo.commitUrl(commit.sha), findTickets);
}

/** Two calls for each pull request, and one for each commit that came without. Gives a sentence if a limit has left authors unknown. */
async function addPullRequests(
  reader: RangeReader,
  commits: Commit[],
  parents: Map<string, string[]>,
): Promise<string | undefined> {
  const { history, url } = reader.repo;
  const bySha = new Map(commits.map(commit => [commit.sha, commit]));
  // A rebase changes a commit's id, and keeps these.
  const likenessOf = ({ authoredAt, author, subject }: Commit) =>
    `${authoredAt} ${author.email} ${subject}`;
  const byLikeness = new Map(commits.map(each => [likenessOf(each), each]));
  const seen = new Set<number>();
  let lookUps = 0;
  let gap: string | undefined;
  for (const commit of commits) {
    // A pull request between two long-lived branches holds other pull requests.
    const mayHaveItsOwn =
      commit.isMerge || NAMES_PULL_REQUEST.test(commit.subject);
    if (commit.pullRequest && !mayHaveItsOwn) continue;
    if (++lookUps > CHANGE_LIMITS.lookUps)
      return `Pull requests are looked up for ${CHANGE_LIMITS.lookUps} commits of ${url} between two releases, and those of the older ones are not known.`;
    const found = await history.pullRequestOf(commit.sha);
    const pullRequest = found && toMergedPullRequest(found, reader.findTickets);
    if (!pullRequest) continue;
    commit.pullRequest = pullRequest;
    if (seen.has(pullRequest.number)) continue;
    seen.add(pullRequest.number);

    const limit = CHANGE_LIMITS.commitsOfPullRequest;
    const originals = await history.commitsOf(pullRequest.number, limit);
    const { mergeCommit } = pullRequest;
    // A true merge replaces nothing. Those of its commits that the range lacks were released before.
    const joined = parents.get(mergeCommit)?.slice(1) ?? [];
    const merge = originals.some(({ sha }) => joined.includes(sha))
      ? undefined
      : (bySha.get(found.squashCommit ?? '') ?? bySha.get(mergeCommit));
    if (merge) merge.pullRequest = pullRequest;
    if (merge && !merge.isMerge && originals.length >= limit)
      gap ??= `Only ${limit} commits of ${pullRequest.url} are read, so some of its authors may not be known.`;
    for (const original of originals.slice(0, limit)) {
      const own = store(reader, original);
      const kept = bySha.get(own.sha) ?? byLikeness.get(likenessOf(own));
      if (kept) kept.pullRequest = pullRequest;
      if (!merge || bySha.has(own.sha) || own.isMerge) continue;
      const { sha, subject, author, coAuthors, authoredAt } = own;
      const rebased = kept ? true : undefined;
      (merge.replaced ??= []).push({
        sha,
        subject,
        author,
        coAuthors,
        authoredAt,
        rebased,
      });
    }
  }
  return gap;
}
