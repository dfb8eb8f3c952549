import type { Command } from 'commander';
import { reasonOption } from '../arguments';
import { Backend } from '../Backend';
import { json, type Screen } from '../Screen';

interface Flags {
  reason?: string;
  json?: boolean;
}

export function addGive(program: Command, terminal: Screen): void {
  program
    .command('give')
    .description(
      "give an app to a catalog entity, or accept its entity's new owner",
    )
    .argument('<app>')
    .argument('<entity>', 'such as component:default/shop')
    .addOption(reasonOption('why, kept in the record'))
    .option('--json', 'print JSON')
    .action(async (app: string, entity: string, flags: Flags) => {
      const status = await new Backend(terminal).call((client, options) =>
        client.giveApp(app, { entity, reason: flags.reason }, options),
      );
      terminal.out(
        flags.json ? json(status) : `${app} now belongs to ${status.entityRef}`,
      );
    });
}
