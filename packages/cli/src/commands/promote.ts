import type { PromotionResult } from '@throughline/backstage-plugin-common';
import { Option, type Command } from 'commander';
import {
  parseReleaseId,
  reasonOption,
  takeOverOption,
  timeoutOption,
} from '../arguments';
import { Backend } from '../Backend';
import { printCommits } from '../changes/peekAtCommits';
import { describePending } from '../promotion/describe';
import { follow } from '../promotion/follow';
import type { RolloutFlags } from '../promotion/RolloutFlags';
import { json, type Screen } from '../Screen';
import { UsageError } from '../Terminal';

interface Flags extends RolloutFlags {
  bypass?: boolean;
  withdraw?: boolean;
}

export function addPromote(program: Command, terminal: Screen): void {
  program
    .command('promote')
    .description(
      'put a release in a stage as soon as its policy allows, or try a failed one again',
    )
    .argument('<app>')
    .argument('<stage>')
    .option(
      '--release <id>',
      'default: the newest that has passed the stages before',
      parseReleaseId,
    )
    .addOption(reasonOption())
    .addOption(takeOverOption())
    .option(
      '--bypass',
      "for a hotfix: skip the stages before and the stage's policy; takes the newest release, and needs --reason",
    )
    .addOption(
      new Option(
        '--withdraw',
        "take a waiting release out of the stage's line",
      ).conflicts(['bypass', 'takeOver', 'wait']),
    )
    .option('--wait', 'wait until the rollout has finished')
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .action((app: string, stage: string, flags: Flags) => {
      if (flags.withdraw) return withdraw(app, stage, flags, terminal);
      return (flags.bypass ? bypass : promote)(app, stage, flags, terminal);
    });
}

async function promote(
  app: string,
  stage: string,
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const until = Date.now() + flags.timeout;
  const { release, reason, takeOver } = flags;
  const outcome = await new Backend(terminal, flags.wait ? until : 0).call(
    (client, options) =>
      client.requestPromotion(
        app,
        stage,
        { release, reason, takeOver },
        options,
      ),
  );
  const { rollout, pending, created } = outcome;
  if (!flags.json) {
    if (pending) terminal.out(describePending(pending, stage));
    else if (rollout) terminal.out(describe({ rollout, created }, app, stage));
    if (pending || created)
      await printCommits(terminal, { app, stage }, outcome);
  }
  await follow(outcome, { app, stage, until }, flags, terminal);
}

async function bypass(
  app: string,
  stage: string,
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const until = Date.now() + flags.timeout;
  const { release, reason, takeOver } = flags;
  if (!reason?.trim())
    throw new UsageError(
      '--bypass needs --reason: say why this release cannot wait.',
    );
  // Not repeated: after a lost answer, the newest release may be another.
  const result = await new Backend(terminal).call((client, options) =>
    client.bypass(app, stage, { release, reason, takeOver }, options),
  );
  const { rollout, created } = result;
  if (!flags.json) terminal.out(describe(result, app, stage));
  if (!flags.json && created)
    await printCommits(
      terminal,
      { app, stage },
      { release: rollout.release, rollout },
    );
  await follow(result, { app, stage, until }, flags, terminal);
}

async function withdraw(
  app: string,
  stage: string,
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const { release, reason } = flags;
  const status = await new Backend(terminal).call((client, options) =>
    client.withdrawPromotion(app, stage, { release, reason }, options),
  );
  terminal.out(
    flags.json
      ? json(status)
      : `Withdrew ${release ? `release ${release}` : 'the waiting release'} of ${app} from ${stage}`,
  );
}

function describe(
  { rollout, created }: PromotionResult,
  app: string,
  stage: string,
): string {
  const { release, state, traceId, decision } = rollout;
  const already =
    state === 'Succeeded' ? 'already runs' : 'is already rolling out';
  const how = decision?.kind === 'bypass' ? ' by a bypass' : '';
  return `${created ? `Promoted release ${release} of ${app} to ${stage}${how}` : `${stage} ${already} release ${release} of ${app}`} (trace ${traceId})`;
}
