import { link, literal } from '../gitHosts/markdown';
import { changeEntries } from '../model/changes/changeEntries';
import type { ChangeList, ListedCommit } from '../model/changes/types';
import { repoKey } from '../model/repoKey';

const LISTED = 50;

/** Paragraphs of Markdown. They name only that repo's commits, since its readers may have no right to another's. */
export function listChanges(
  { from, added, removed }: ChangeList,
  repo: string,
): string[] {
  const section = (heading: string, commits: ListedCommit[]) => {
    const entries = changeEntries(
      commits.filter(commit => repoKey(commit.repo) === repoKey(repo)),
    );
    if (entries.length === 0) return [];
    const rest = entries.length - LISTED;
    const lines = entries
      .slice(0, LISTED)
      .map(({ label, url, title, author, tickets }) =>
        [
          `- ${link(label, url)} ${literal(title)} by ${literal(author)}`,
          ...tickets.map(ticket => link(literal(ticket.id), ticket.url)),
        ].join(', '),
      );
    return [
      heading,
      [...lines, ...(rest > 0 ? [`- and ${rest} more`] : [])].join('\n'),
    ];
  };
  const compared =
    from === undefined ? 'It' : `Compared with release ${from}, it`;
  return [
    ...section(`${compared} brings:`, added),
    ...section(`${compared} takes away:`, removed),
  ];
}
