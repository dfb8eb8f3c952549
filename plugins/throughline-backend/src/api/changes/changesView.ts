import type * as api from '@throughline/backstage-plugin-common';
import type { FindTickets } from '../../engine/changes/findTickets';
import { authorsOf, displayName } from '../../model/changes/authors';
import { ticketsOf, uniqueTickets } from '../../model/changes/changeEntries';
import type { ChangeList, ListedCommit } from '../../model/changes/types';
import { iso } from '../../runtime/time';

const LISTED = 250;

export function changesView(
  { from, to, added, removed, gaps, pending, untracked }: ChangeList,
  findTickets: FindTickets,
): api.Changes {
  const view = (commits: ListedCommit[]) =>
    commits.slice(0, LISTED).map(commit => commitView(commit, findTickets));
  return {
    from,
    to,
    commits: view(added),
    total: added.length,
    removed: view(removed),
    removedTotal: removed.length,
    notes: gaps,
    pending,
    untracked,
  };
}

/** Addresses stay in the database. */
function commitView(
  commit: ListedCommit,
  findTickets: FindTickets,
): api.Commit {
  const { sha, url, repo, subject, workloads, pullRequest, replaced } = commit;
  const [author, ...others] = authorsOf(commit).map(displayName);
  const opener = pullRequest && displayName(pullRequest.author);
  const coAuthors = [...new Set(others)].filter(
    name => name !== author && name !== opener,
  );
  const times = [commit, ...(replaced ?? [])].map(each => each.authoredAt);
  return {
    sha,
    url,
    repo,
    subject,
    author,
    coAuthors: coAuthors.length > 0 ? coAuthors : undefined,
    authoredAt: iso(Math.min(...times)),
    isMerge: commit.isMerge,
    workloads,
    pullRequest: pullRequest && {
      number: pullRequest.number,
      url: pullRequest.url,
      title: pullRequest.title,
      author: displayName(pullRequest.author),
    },
    // A pattern that was added after the commit was read still finds what its subject and title name.
    tickets: uniqueTickets([
      ...ticketsOf(commit),
      ...(findTickets(`${subject}\n${pullRequest?.title ?? ''}`) ?? []),
    ]),
  };
}
