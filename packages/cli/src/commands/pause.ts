import {
  plainNames,
  type StageEdits,
} from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { Backend } from '../Backend';
import { peekAtStage } from '../peekAtStage';
import type { Screen } from '../Screen';
import type { Refusal } from '../Terminal';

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
        const backend = new Backend(terminal);
        const { pause } = (await peekAtStage(backend, app, stage)) ?? {};
        await backend.call((client, options) =>
          client.pause(app, stage, { reason }, options),
        );
        terminal.out(
          pause?.source === 'request'
            ? `Nothing changed: ${app} in ${stage} is already paused by ${plainNames(pause.by)}${pause.reason ? ` (${pause.reason})` : ''}`
            : `Paused ${app} in ${stage}: drift is left alone and rollouts wait, until "throughline resume ${app} ${stage}"`,
        );
      },
    );

  program
    .command('resume')
    .description(
      'end a pause, and list which edits by hand are undone and which stay',
    )
    .argument('<app>')
    .argument('<stage>')
    .option('--dry-run', 'only list them; the stage stays paused')
    .action(async (app: string, stage: string, flags: { dryRun?: boolean }) => {
      const backend = new Backend(terminal);
      const reading = backend.call((client, options) =>
        client.listEdits(app, stage, options),
      );
      if (flags.dryRun) {
        terminal.out(describeEdits(await reading));
        return;
      }
      // A cluster that cannot be read is no reason to stay paused.
      const found = await reading.catch((error: Refusal) => error);
      const before = await peekAtStage(backend, app, stage);
      await backend.call((client, options) =>
        client.resume(app, stage, options),
      );
      if (before && !before.pause) {
        terminal.out(`Nothing changed: ${app} in ${stage} is not paused`);
        return;
      }
      terminal.out(`Resumed ${app} in ${stage}`);
      if (found instanceof Error)
        terminal.err(
          `It is not known which edits will be undone. ${found.message}`,
        );
      else if (found.edits.length > 0) terminal.out(describeEdits(found));
    });
}

function describeEdits({ summary, edits }: StageEdits): string[] {
  return [
    plainNames(summary),
    ...edits
      .toSorted((a, b) => Number(b.undone) - Number(a.undone))
      .map(({ undone, message, reason }) =>
        undone ? `  Undone: ${message}` : `  Stays: ${message}. ${reason}`,
      ),
  ];
}
