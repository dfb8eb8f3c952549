import type { Command } from 'commander';
import { Backend } from '../Backend';
import type { Screen } from '../Screen';

export function addPause(program: Command, terminal: Screen): void {
  program
    .command('pause')
    .description(
      "stop writing to a stage's objects, so that an edit by hand stays",
    )
    .argument('<app>')
    .argument('<stage>')
    .option('--reason <text>', 'why, shown with the stage')
    .action(
      async (app: string, stage: string, { reason }: { reason?: string }) => {
        await new Backend(terminal).call((client, options) =>
          client.pause(app, stage, { reason }, options),
        );
        terminal.out(
          `Paused ${app} in ${stage}: drift is left alone and rollouts wait, until "throughline resume ${app} ${stage}"`,
        );
      },
    );

  program
    .command('resume')
    .description('end a pause; edits by hand are then undone')
    .argument('<app>')
    .argument('<stage>')
    .action(async (app: string, stage: string) => {
      await new Backend(terminal).call((client, options) =>
        client.resume(app, stage, options),
      );
      terminal.out(`Resumed ${app} in ${stage}`);
    });
}
