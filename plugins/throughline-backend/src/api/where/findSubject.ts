import { InputError, NotFoundError } from '@backstage/errors';
import { StepFailure } from '@throughline/backstage-plugin-node';
import { describeSought, type Sought } from '../../model/changes/parseSought';
import type { Commit } from '../../model/changes/types';
import { oneLine } from '../../runtime/oneLine';
import type { AppRepo, Subject } from './types';

/** Looks among the stored commits first, and asks the Git hosts only for what is not there. */
export async function findSubject(
  app: string,
  all: AppRepo[],
  sought: Sought,
): Promise<Subject> {
  const repos = all.filter(({ key }) => key === (sought.repo ?? key));
  const urls = (some: AppRepo[]) => some.map(({ host }) => host.url).join(', ');
  if (repos.length === 0)
    throw new NotFoundError(
      `${app} is not made from ${sought.repo}. Its releases come from ${urls(all)}.`,
    );
  const found = repos.flatMap(repo => amongStored(repo, sought));
  let refusal: StepFailure | undefined;
  if (found.length === 0)
    for (const repo of repos)
      try {
        found.push(...(await onHost(repo, sought)));
      } catch (error) {
        if (!(error instanceof StepFailure)) throw error;
        refusal = error;
      }
  // A fork has the same commits as the repo that it came from.
  const distinct = [...new Map(found.map(each => [each.sha, each])).values()];
  if (distinct.length === 1) return distinct[0];
  if (distinct.length > 1)
    throw new InputError(
      `There is more than one ${describeSought(sought)} in the repos of ${app}. Give one of these: ${distinct.map(({ url }) => url).join(', ')}`,
    );
  throw (
    refusal ??
    new NotFoundError(
      `There is no ${describeSought(sought)} in ${urls(repos)}.`,
    )
  );
}

function amongStored(repo: AppRepo, sought: Sought): Subject[] {
  const commits = repo.ranges.flatMap(range => [
    ...range.added,
    ...range.removed,
  ]);
  if ('pullRequest' in sought) {
    const merged = commits.find(
      ({ pullRequest }) => pullRequest?.number === sought.pullRequest,
    );
    if (!merged?.pullRequest) return [];
    const { mergeCommit: sha, url, title: subject } = merged.pullRequest;
    const pullRequest = pullRequestOf(merged);
    return [{ repo, sha, shas: [sha], url, subject, pullRequest }];
  }

  const matches = ({ sha }: { sha: string }) => sha.startsWith(sought.sha);
  const subjects = new Map<string, Subject>();
  for (const commit of commits.filter(matches)) {
    const { sha, url, subject } = commit;
    const pullRequest = pullRequestOf(commit);
    subjects.set(sha, { repo, sha, shas: [sha], url, subject, pullRequest });
  }
  for (const merge of commits)
    for (const { sha, subject } of merge.replaced?.filter(matches) ?? [])
      subjects.set(sha, {
        repo,
        sha,
        // A release of its own branch has it as it was.
        shas: [...new Set([merge.sha, ...(subjects.get(sha)?.shas ?? [])])],
        url: repo.host.commitUrl(sha),
        subject,
        pullRequest: pullRequestOf(merge),
        mergedAs: merge.sha,
      });
  return [...subjects.values()];
}

function pullRequestOf({ pullRequest }: Commit): Subject['pullRequest'] {
  if (!pullRequest) return undefined;
  const { number, url, title } = pullRequest;
  return { number, url, title, state: 'merged' };
}

async function onHost(repo: AppRepo, sought: Sought): Promise<Subject[]> {
  const { history } = repo.host;
  const commit = 'sha' in sought ? await history.commit(sought.sha) : undefined;
  const pull =
    'sha' in sought
      ? commit && (await history.pullRequestOf(commit.sha).catch(unlessRefused))
      : await history.pullRequest(sought.pullRequest);
  const pullRequest = pull && {
    number: pull.number,
    url: pull.url,
    title: oneLine(pull.title),
    state: pull.state,
  };
  if (commit) {
    const { sha, message } = commit;
    const shas = [...new Set([sha, pull?.mergeCommit ?? sha])];
    const subject = oneLine(message.split('\n', 1)[0]);
    const url = repo.host.commitUrl(sha);
    return [{ repo, sha, shas, url, subject, pullRequest }];
  }
  if (!pull || !pullRequest) return [];
  const sha = pull.mergeCommit ?? pull.headCommit;
  const { url, title: subject } = pullRequest;
  return [{ repo, sha, shas: [sha], url, subject, pullRequest }];
}

/** A commit can be found without the right to read pull requests. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof StepFailure) return undefined;
  throw error;
}
