import type { Command } from 'commander';
import { Backend } from '../Backend';
import { json, type Screen } from '../Screen';

export function addAbort(program: Command, terminal: Screen): void {
  program
    .command('abort')
    .description("end a stage's unfinished rollout; what it has written stays")
    .argument('<app>')
    .argument('<stage>')
    .option('--reason <text>', 'why, kept with the rollout')
    .option('--json', 'print JSON')
    .action(
      async (
        app: string,
        stage: string,
        flags: { reason?: string; json?: boolean },
      ) => {
        const rollout = await new Backend(terminal).call((client, options) =>
          client.abort(app, stage, { reason: flags.reason }, options),
        );
        const what =
          rollout.decision?.kind === 'rollback'
            ? 'the rollback to release'
            : 'release';
        terminal.out(
          flags.json
            ? json(rollout)
            : `Aborted ${what} ${rollout.release} of ${app} in ${stage}. Nothing is undone; "throughline retry ${app} ${stage}" starts it again.`,
        );
      },
    );
}
