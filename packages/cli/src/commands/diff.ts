import type {
  ReleaseDiff,
  ValueChange,
} from '@throughline/backstage-plugin-common';
import { Option, type Command } from 'commander';
import { parseReleaseId } from '../arguments';
import { Backend } from '../Backend';
import { peekAtCommits, type Peek } from '../changes/peekAtCommits';
import { json, linesOf, paragraphs, type Screen } from '../Screen';
import { describeRemoval } from '../promotion/describe';

interface Flags {
  release?: number;
  from?: number;
  to?: number;
  json?: boolean;
}

export function addDiff(program: Command, terminal: Screen): void {
  program
    .command('diff')
    .description(
      'show what promoting would change in a stage, or what differs between two releases',
    )
    .argument('<app>')
    .argument('[stage]', 'also compare the objects, as they render there')
    .addOption(
      new Option('--release <id>', 'the release to promote; the same as --to')
        .argParser(parseReleaseId)
        .conflicts('to'),
    )
    .option(
      '--from <id>',
      'default: what the stage runs, or else the release before',
      parseReleaseId,
    )
    .option(
      '--to <id>',
      'default: what a promotion would take, or else the newest',
      parseReleaseId,
    )
    .option('--json', 'print JSON')
    .action(async (app: string, stage: string | undefined, flags: Flags) => {
      const query = { stage, from: flags.from, to: flags.to ?? flags.release };
      const diff = await new Backend(terminal).call((client, options) =>
        client.getDiff(app, query, options),
      );
      if (flags.json) {
        terminal.out(json(diff));
        return;
      }
      const commits = await peekAtCommits(terminal, app, {
        ...query,
        to: diff.to,
      });
      terminal.out(describe(app, diff, commits));
    });
}

function describe(app: string, diff: ReleaseDiff, commits: Peek): string[] {
  const { stage, from, to, commit, notes = [] } = diff;
  const changes = [
    (diff.removals ?? []).map(describeRemoval),
    describeBase(diff, commits),
    [
      ...(commit ? [line('commit', commit)] : []),
      ...diff.images.map(change => line(`image ${change.name}`, change)),
      ...diff.artifacts.map(change => line(`artifact ${change.name}`, change)),
      ...diff.metadata.map(change => line(`metadata ${change.name}`, change)),
    ],
    ...diff.documents.map(({ kind, name, change, patch }) => [
      `${kind} ${name} (${change})`.replace('(hook) (', '(hook, '),
      ...linesOf(patch),
    ]),
  ].filter(lines => lines.length > 0);
  // Promoting what a stage runs starts nothing.
  const onlySettings =
    stage !== undefined &&
    from === to &&
    changes.length > 0 &&
    notes.length === 0;
  return paragraphs([
    `${app}${stage ? ` in ${stage}` : ''}: from ${from ? `release ${from}` : 'nothing'} to release ${to}`,
    notes,
    ...changes,
    changes.length + notes.length === 0 ? 'Nothing differs.' : [],
    ...(diff.envHidden && diff.documents.length > 0
      ? [
          `The values of variables${diff.documents.some(({ kind, name }) => kind === 'file' || name.startsWith('ConfigMap/')) ? ' and the content of config files' : ''} are shown only to those who may read logs.`,
        ]
      : []),
    ...(onlySettings
      ? [
          `Only the stage's settings differ. To apply them: throughline redeploy ${app} ${stage}`,
        ]
      : []),
  ]);
}

/** After a rollout that stopped halfway, the commits are counted from another release than the diff. */
function describeBase(diff: ReleaseDiff, { changes, lines }: Peek): string[] {
  return lines.length > 0 && changes?.from && changes.from !== diff.from
    ? [`The commits are counted from release ${changes.from}.`, ...lines]
    : lines;
}

function line(label: string, { from, to, byHand }: ValueChange): string {
  // Quoted where white space could hide a difference, or pose as another line.
  const shown = (value: string | undefined) =>
    value !== undefined && /^$|\s/.test(value)
      ? JSON.stringify(value)
      : (value ?? '(none)');
  return `${label}: ${shown(from)}${byHand ? ' (set by hand)' : ''} -> ${shown(to)}`;
}
