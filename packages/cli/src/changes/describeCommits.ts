import {
  countCommits,
  groupCommits,
  type Changes,
  type Commit,
  type CommitGroup,
} from '@throughline/backstage-plugin-common';
import { paragraphs, table } from '../Screen';
import { oneLine } from '../Terminal';

export interface Style {
  /** Gives the URL of each pull request and ticket a row. */
  links?: boolean;
  /** Cuts each list at so many rows, and names the command that prints the rest. */
  cut?: { rows: number; command: string };
}

const AUTHORS_SHOWN = 3;

/** What is brought, what is taken away, and why either list may lack commits. */
export function describeCommits(changes: Changes, style: Style): string[] {
  return paragraphs([
    describeList('Brings', changes.commits, changes.total, style),
    describeList('Takes away', changes.removed, changes.removedTotal, style),
    changes.notes.map(note => `Note: ${oneLine(note)}`),
  ]);
}

function describeList(
  verb: string,
  commits: Commit[],
  total: number,
  { links, cut }: Style,
): string[] {
  if (total === 0) return [];
  const lines = groupCommits(commits).flatMap(({ url, groups }) => [
    `  ${oneLine(url)}`,
    ...table(groups.flatMap(group => rowsOf(group, links))),
  ]);
  const heading = `${verb} ${countCommits(commits, total)}:`;
  if (cut && lines.length > cut.rows)
    return [
      heading,
      ...lines.slice(0, cut.rows),
      `  For the rest: ${cut.command}`,
    ];
  const unlisted = (total - commits.length).toLocaleString('en');
  return [
    heading,
    ...lines,
    ...(total > commits.length ? [`  Not listed: ${unlisted} more.`] : []),
  ];
}

/** A committer's words come last in a row, where they cannot pose as an id or an author. */
function rowsOf(group: CommitGroup, links = false): string[][] {
  const { label, isPullRequest, url, title, authors, tickets, commits } = group;
  const named = tickets.filter(({ id }) => !title.includes(id));
  const tags = [...named.map(({ id }) => id), ...group.workloads];
  const urls = [
    ...(isPullRequest ? [url] : []),
    ...tickets.map(ticket => ticket.url),
  ];
  return [
    [
      `    ${label}`,
      names(authors),
      oneLine(tags.length > 0 ? `${title} [${tags.join(', ')}]` : title),
    ],
    ...(links ? urls : []).map(link => ['', '', oneLine(link)]),
    ...(isPullRequest ? commits : []).map(
      ({ sha, author, coAuthors = [], subject }) => [
        `      ${sha.slice(0, 7)}`,
        names([author, ...coAuthors]),
        oneLine(subject),
      ],
    ),
  ];
}

function names(authors: string[]): string {
  const others = authors.length - AUTHORS_SHOWN;
  const shown = oneLine(authors.slice(0, AUTHORS_SHOWN).join(', '));
  return others > 0 ? `${shown} and ${others} more` : shown;
}
