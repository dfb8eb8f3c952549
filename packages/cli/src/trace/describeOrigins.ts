import {
  countCommits,
  groupCommits,
  namesNoCommits,
} from '@throughline/backstage-plugin-common';
import { peekAtCommits } from '../changes/peekAtCommits';
import { toSecond } from '../promotion/describe';
import { table, type Screen } from '../Screen';
import { oneLine } from '../Terminal';

const ROWS = 20;

/** Where a trace starts: the pull requests and commits that the rollout brought, earliest first. */
export async function describeOrigins(
  terminal: Screen,
  app: string,
  { id, release }: { id: string; release: number },
): Promise<string[]> {
  let flags = `--rollout ${id}`;
  let { changes } = await peekAtCommits(terminal, app, { rollout: id });
  // A rollback or a redeploy brings none, but its release once did.
  if (changes?.total === 0 && changes.notes.length === 0) {
    flags = `--release ${release}`;
    ({ changes } = await peekAtCommits(terminal, app, { to: release }));
  }
  if (!changes || namesNoCommits(changes)) return [];

  const { commits, total, notes } = changes;
  const repos = groupCommits(commits);
  const rows = repos
    .flatMap(({ name, groups }) =>
      groups.map(({ authoredAt, label, authors, title }) => [
        authoredAt ? toSecond(authoredAt) : '-',
        repos.length > 1 ? `${name} ${label}` : label,
        oneLine(authors.join(', ')),
        oneLine(title),
      ]),
    )
    .sort(([a], [b]) => a.localeCompare(b));
  const heading = ['WRITTEN', 'CHANGE', 'BY', 'TITLE'];
  return [
    ...(total > 0 ? table([heading, ...rows.slice(0, ROWS)]) : []),
    ...(rows.length > ROWS || total > commits.length
      ? [
          `In all ${countCommits(commits, total)}: throughline changes ${app} ${flags}`,
        ]
      : []),
    ...notes.map(note => `Note: ${oneLine(note)}`),
  ];
}
