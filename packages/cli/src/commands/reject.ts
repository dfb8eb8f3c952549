import { isFinished } from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { parseReleaseId, reasonOption } from '../arguments';
import { Backend } from '../Backend';
import { json, type Screen } from '../Screen';

interface Flags {
  reason?: string;
  undo?: boolean;
  json?: boolean;
}

export function addReject(program: Command, terminal: Screen): void {
  program
    .command('reject')
    .description('keep a release out of every stage from now on')
    .argument('<app>')
    .argument('<release>', 'its number', parseReleaseId)
    .addOption(reasonOption('why, kept with the release'))
    .option('--undo', 'let a rejected release be promoted again')
    .option('--json', 'print JSON')
    .action(async (app: string, release: number, flags: Flags) => {
      const progress = await new Backend(terminal).call((client, options) =>
        client[flags.undo ? 'reinstate' : 'reject'](
          app,
          release,
          { reason: flags.reason },
          options,
        ),
      );
      if (flags.json) terminal.out(json(progress));
      else if (flags.undo)
        terminal.out(
          `Release ${release} of ${app} is no longer rejected. It moves on only when someone promotes it.`,
        );
      else
        terminal.out([
          `Rejected release ${release} of ${app}. Where it runs, it stays; "throughline rollback ${app} STAGE" takes it out.`,
          ...progress.stages
            .filter(({ rollout }) => rollout && !isFinished(rollout.state))
            .map(
              ({ name }) =>
                `It is still rolling out in ${name}; "throughline abort ${app} ${name}" ends that.`,
            ),
        ]);
    });
}
