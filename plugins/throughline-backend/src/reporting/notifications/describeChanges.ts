import { changeEntries } from '../../model/changes/changeEntries';
import type { ChangeList, ListedCommit } from '../../model/changes/types';

const LISTED = 5;

/** A few lines of plain text, or none if no commit is known. */
export function describeChanges({ added, removed }: ChangeList): string[] {
  return [...section('It brings', added), ...section('It takes away', removed)];
}

function section(heading: string, commits: ListedCommit[]): string[] {
  const entries = changeEntries(commits);
  if (entries.length === 0) return [];
  const rest = entries.length - LISTED;
  return [
    `${heading}:`,
    ...entries.slice(0, LISTED).map(({ label, title, author, tickets }) => {
      const links = tickets.map(({ url }) => ` ${url}`).join('');
      return `• ${label} ${title} (${author})${links}`;
    }),
    ...(rest > 0 ? [`• and ${rest} more`] : []),
  ];
}
