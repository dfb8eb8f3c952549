import type { PromotionOutcome } from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { parseReleaseId, reasonOption, timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { printCommits } from '../changes/peekAtCommits';
import { describePending } from '../promotion/describe';
import { follow } from '../promotion/follow';
import type { Screen } from '../Screen';

interface Flags {
  release?: number;
  reason?: string;
  wait?: boolean;
  timeout: number;
  json?: boolean;
}

export function addApprove(program: Command, terminal: Screen): void {
  program
    .command('approve')
    .description('approve a release for a stage')
    .argument('<app>')
    .argument('<stage>')
    .option(
      '--release <id>',
      'default: the only one that waits for approval',
      parseReleaseId,
    )
    .addOption(reasonOption('why, kept with the approval'))
    .option('--wait', 'wait until the rollout has finished')
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .action(async (app: string, stage: string, flags: Flags) => {
      const until = Date.now() + flags.timeout;
      const { release, reason } = flags;
      // Not repeated: after a lost answer, the release that waits may be another.
      const outcome = await new Backend(terminal).call((client, options) =>
        client.approve(app, stage, { release, reason }, options),
      );
      if (!flags.json) {
        terminal.out(
          [
            `Approved release ${outcome.release} of ${app} for ${stage}`,
            sequel(outcome, app, stage),
          ].flat(),
        );
        await printCommits(terminal, { app, stage }, outcome);
      }
      await follow(outcome, { app, stage, until }, flags, terminal);
    });
}

function sequel(
  { release, rollout, pending, created }: PromotionOutcome,
  app: string,
  stage: string,
): string | string[] {
  if (pending) return describePending(pending, stage);
  if (rollout)
    return `Its rollout ${created ? 'has started' : `is ${rollout.state}`} (trace ${rollout.traceId})`;
  return `Someone else must still ask for it: throughline promote ${app} ${stage} --release ${release}`;
}
