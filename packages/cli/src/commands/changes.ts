import type {
  Changes,
  StageStatus,
  ThroughlineClient,
} from '@throughline/backstage-plugin-common';
import { Option, type Command } from 'commander';
import { parseReleaseId } from '../arguments';
import { Backend } from '../Backend';
import { describeCommits } from '../changes/describeCommits';
import { findStage } from '../findStage';
import { json, paragraphs, type Screen } from '../Screen';
import { Refusal, UsageError } from '../Terminal';

interface Flags {
  release?: number;
  from?: number;
  rollout?: string;
  rollback?: boolean;
  json?: boolean;
}

type Query = Parameters<ThroughlineClient['getChanges']>[1];

const NEWEST = 'newest';

export function addChanges(program: Command, terminal: Screen): void {
  program
    .command('changes')
    .description(
      'list the commits and pull requests that promoting would bring to a stage, or that lie between two releases',
    )
    .argument('<app>')
    .argument('[stage]', 'compare with what it runs')
    .option(
      '--release <id>',
      'default: what a promotion would take, or else the newest',
      parseReleaseId,
    )
    .option(
      '--from <id>',
      'default: what the stage runs, or else the release before',
      parseReleaseId,
    )
    .addOption(
      new Option(
        '--rollback',
        'list what rolling the stage back would take away',
      ).conflicts('from'),
    )
    .addOption(
      new Option(
        '--rollout <id>',
        `list what a rollout or a rollback has changed; "${NEWEST}" is the stage's newest`,
      ).conflicts(['release', 'from', 'rollback']),
    )
    .option('--json', 'print JSON')
    .action(async (app: string, stage: string | undefined, flags: Flags) => {
      const backend = new Backend(terminal);
      const query = await queryFor(backend, app, stage, flags);
      const changes = await backend.call((client, options) =>
        client.getChanges(app, query, options),
      );
      terminal.out(flags.json ? json(changes) : describe(app, stage, changes));
    });
}

async function queryFor(
  backend: Backend,
  app: string,
  stage: string | undefined,
  { release, from, rollout, rollback }: Flags,
): Promise<Query> {
  const look = async (flag: string): Promise<StageStatus> => {
    if (stage === undefined)
      throw new UsageError(
        `${flag} needs a stage: throughline changes ${app} STAGE ${flag}`,
      );
    const { stages } = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    return findStage(stages, stage);
  };
  if (rollout === NEWEST) {
    const { rollout: newest } = await look(`--rollout ${NEWEST}`);
    if (!newest) throw new Refusal(`${app} has had no rollout in ${stage}.`);
    return { rollout: newest.id };
  }
  if (rollout !== undefined) {
    if (stage !== undefined)
      throw new UsageError(
        `A rollout's id names its stage too. Leave out "${stage}", or use --rollout ${NEWEST}.`,
      );
    return { rollout };
  }
  if (!rollback) return { stage, from, to: release };
  const { rollback: offer } = await look('--rollback');
  const to = release ?? offer?.release;
  if (to === undefined)
    throw new Refusal(
      `${stage} has no release to go back to${offer ? `: ${offer.reason.replace(/\.$/, '')}` : ''}. To compare anyway, name one with --release.`,
    );
  return { stage, to };
}

function describe(
  app: string,
  stage: string | undefined,
  changes: Changes,
): string[] {
  const { from, to } = changes;
  const lines = describeCommits(changes, { links: true });
  return paragraphs([
    `${app}${stage ? ` in ${stage}` : ''}: from ${from ? `release ${from}` : 'nothing'} to release ${to}`,
    lines.length > 0 ? lines : 'No commits differ.',
  ]);
}
