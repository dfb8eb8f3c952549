import { authorsOf, displayName } from './authors';
import type { ListedCommit, Ticket } from './types';

/** One line of a short list: a pull request, or a commit that came without one. */
export interface ChangeEntry {
  repo: string;
  /** Such as `#12`, or an abbreviated commit. */
  label: string;
  url: string;
  title: string;
  author: string;
  tickets: Ticket[];
}

/** In the commits' order, with each pull request once. */
export function changeEntries(commits: ListedCommit[]): ChangeEntry[] {
  const entries = new Map<string, ChangeEntry>();
  for (const commit of commits) {
    const { repo, sha, subject, pullRequest } = commit;
    const url = pullRequest?.url ?? commit.url;
    const entry = entries.get(url) ?? {
      repo,
      url,
      label: pullRequest ? `#${pullRequest.number}` : sha.slice(0, 7),
      title: pullRequest?.title ?? subject,
      author: displayName(pullRequest?.author ?? authorsOf(commit)[0]),
      tickets: [],
    };
    const tickets = uniqueTickets([...entry.tickets, ...ticketsOf(commit)]);
    entries.set(url, { ...entry, tickets });
  }
  return [...entries.values()];
}

export function ticketsOf({
  tickets = [],
  pullRequest,
}: ListedCommit): Ticket[] {
  return uniqueTickets([...(pullRequest?.tickets ?? []), ...tickets]);
}

export function uniqueTickets(tickets: Ticket[]): Ticket[] {
  return [...new Map(tickets.map(ticket => [ticket.url, ticket])).values()];
}
