import type { Command } from 'commander';
import { reasonOption, takeOverOption, timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { follow } from '../promotion/follow';
import type { RolloutFlags } from '../promotion/RolloutFlags';
import type { Screen } from '../Screen';

export function addRetry(program: Command, terminal: Screen): void {
  program
    .command('retry')
    .description(
      "try a failed or aborted rollout again; in an observed stage, run the checks again with today's context",
    )
    .argument('<app>')
    .argument('<stage>')
    .addOption(reasonOption())
    .addOption(takeOverOption())
    .option('--wait', 'wait until the rollout has finished')
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .action((app: string, stage: string, flags: RolloutFlags) =>
      retry(app, stage, flags, terminal),
    );
}

async function retry(
  app: string,
  stage: string,
  flags: RolloutFlags,
  terminal: Screen,
): Promise<void> {
  const until = Date.now() + flags.timeout;
  // Not repeated: after a lost answer, a second request could run the checks twice.
  const result = await new Backend(terminal).call((client, options) =>
    client.retry(
      app,
      stage,
      { reason: flags.reason, takeOver: flags.takeOver },
      options,
    ),
  );
  const { release, traceId } = result.rollout;
  if (!flags.json)
    terminal.out(
      `${result.created ? `Retrying release ${release} of ${app} in ${stage}` : `${stage} is already rolling out release ${release} of ${app}`} (trace ${traceId})`,
    );
  await follow(result, { app, stage, until }, flags, terminal);
}
