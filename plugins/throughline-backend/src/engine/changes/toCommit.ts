import type { HostCommit, HostPullRequest } from '../../gitHosts/history/types';
import { CHANGE_LIMITS } from '../../model/changes/limits';
import type {
  Commit,
  MergedPullRequest,
  Person,
} from '../../model/changes/types';
import { oneLine } from '../../runtime/oneLine';
import type { FindTickets } from './findTickets';

const CO_AUTHOR = /^co-authored-by:([^<]*)<([^>]*)>/i;

/** What is stored of a commit, within the limits. */
export function toCommit(
  { sha, parents, message, author, authoredAt }: HostCommit,
  url: string,
  findTickets: FindTickets,
): Commit {
  const lines = message.split('\n');
  const coAuthors = lines.flatMap(line => {
    const [, name, email] = CO_AUTHOR.exec(line.trim()) ?? [];
    return email ? toPerson({ name, email }) : [];
  });
  return {
    sha,
    url,
    subject: short(lines[0]),
    author: toPerson(author),
    coAuthors:
      coAuthors.length > 0
        ? coAuthors.slice(0, CHANGE_LIMITS.coAuthors)
        : undefined,
    authoredAt,
    isMerge: parents.length > 1 || undefined,
    tickets: findTickets(message),
  };
}

/** Undefined unless it has been merged. */
export function toMergedPullRequest(
  { number, url, title, notes, author, mergeCommit }: HostPullRequest,
  findTickets: FindTickets,
): MergedPullRequest | undefined {
  return mergeCommit
    ? {
        number,
        url,
        title: short(title),
        author: toPerson(author),
        mergeCommit,
        tickets: findTickets(`${title}\n${notes}`),
      }
    : undefined;
}

function toPerson({ name, email, login }: Person): Person {
  return {
    name: name && short(name),
    email: email && short(email),
    login: login && short(login),
  };
}

function short(text: string): string {
  const characters = [...oneLine(text.slice(0, 4 * CHANGE_LIMITS.text)).trim()];
  return characters.length > CHANGE_LIMITS.text
    ? `${characters.slice(0, CHANGE_LIMITS.text - 1).join('')}…`
    : characters.join('');
}
