import type { Command } from 'commander';
import { reasonOption } from '../arguments';
import { Backend } from '../Backend';
import { json, type Screen } from '../Screen';

interface Flags {
  reason: string;
  json?: boolean;
}

export function addChangePipeline(program: Command, terminal: Screen): void {
  program
    .command('change-pipeline')
    .description(
      'move an app to another pipeline; takes the permission to bypass',
    )
    .argument('<app>')
    .argument('<pipeline>')
    .addOption(reasonOption('why, kept in the record').makeOptionMandatory())
    .option('--json', 'print JSON')
    .action(async (app: string, pipeline: string, flags: Flags) => {
      const status = await new Backend(terminal).call((client, options) =>
        client.changePipeline(app, { pipeline, reason: flags.reason }, options),
      );
      terminal.out(
        flags.json
          ? json(status)
          : `${app} is now in pipeline ${pipeline}. Its next release goes there, once its context says "pipeline: ${pipeline}".`,
      );
    });
}
