import type { Command } from 'commander';
import { parseReleaseId, reasonOption } from '../arguments';
import { Backend } from '../Backend';
import { describeRemoval } from '../promotion/describe';
import { json, type Screen } from '../Screen';

interface Flags {
  reason?: string;
  json?: boolean;
}

export function addConfirmRemoval(program: Command, terminal: Screen): void {
  program
    .command('confirm-removal')
    .description(
      'let a release remove the workloads or the context that it lacks, in every stage',
    )
    .argument('<app>')
    .argument('<release>', 'its number', parseReleaseId)
    .addOption(reasonOption('why, kept with the confirmation'))
    .option('--json', 'print JSON')
    .action(async (app: string, release: number, flags: Flags) => {
      const confirmation = await new Backend(terminal).call((client, options) =>
        client.confirmRemoval(app, release, { reason: flags.reason }, options),
      );
      terminal.out(
        flags.json
          ? json(confirmation)
          : [
              `Release ${release} of ${app} no longer waits for a confirmation`,
              ...confirmation.removals.map(
                each => `  ${describeRemoval(each)}`,
              ),
            ],
      );
    });
}
