import type {
  PromotionResult,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import {
  parseReleaseId,
  reasonOption,
  takeOverOption,
  timeoutOption,
} from '../arguments';
import { Backend } from '../Backend';
import { printCommits } from '../changes/peekAtCommits';
import { findStage } from '../findStage';
import { follow } from '../promotion/follow';
import type { RolloutFlags } from '../promotion/RolloutFlags';
import type { Screen } from '../Screen';
import { Refusal } from '../Terminal';

export function addRollback(program: Command, terminal: Screen): void {
  program
    .command('rollback')
    .description('go back to a release that has succeeded in the stage')
    .argument('<app>')
    .argument('<stage>')
    .option(
      '--release <id>',
      'default: the last good one before the release that runs',
      parseReleaseId,
    )
    .addOption(reasonOption())
    .addOption(takeOverOption())
    .option('--wait', 'wait until the rollout has finished')
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .action(async (app: string, stage: string, flags: RolloutFlags) => {
      const until = Date.now() + flags.timeout;
      const backend = new Backend(terminal, flags.wait ? until : 0);
      const result = await rollBack(backend, { app, stage }, flags, terminal);
      const { release, state, traceId } = result.rollout;
      const already =
        state === 'Succeeded' ? 'already runs' : 'is already going back to';
      if (!flags.json)
        terminal.out(
          `${result.created ? `Rolling ${app} back to release ${release} in ${stage}` : `${stage} ${already} release ${release} of ${app}`} (trace ${traceId})`,
        );
      const leaves = result.rollout.decision?.rolledBack;
      if (result.created && leaves !== undefined && !flags.json)
        terminal.err(`This takes release ${leaves} out of ${stage}.`);
      if (result.created && !flags.json)
        await printCommits(
          terminal,
          { app, stage },
          { release, rollout: result.rollout },
        );
      // With --wait, they come with the progress.
      if (!flags.wait)
        for (const warning of result.rollout.warnings ?? [])
          terminal.err(`${stage}: warning: ${warning}`);
      await follow(result, { app, stage, until }, flags, terminal);
    });
}

/** Each attempt names the rollout that it leaves, so a repeat cannot go back a second step. */
async function rollBack(
  backend: Backend,
  { app, stage }: { app: string; stage: string },
  { release, reason, takeOver }: RolloutFlags,
  terminal: Screen,
): Promise<PromotionResult> {
  const look = async (): Promise<StageStatus> => {
    const { stages } = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    return findStage(stages, stage);
  };
  const found = await look();
  const { rollout: left, rollback } = found;
  if (!left)
    throw new Refusal(
      `${app} has had no rollout in ${stage}, so there is nothing to go back from.`,
    );
  if (release === undefined) await confirmIfSurprising(found, terminal);

  let attempts = 0;
  try {
    return await backend.call((client, options) => {
      attempts++;
      return client.rollBack(
        app,
        stage,
        { release, reason, takeOver, rollout: left.id },
        options,
      );
    });
  } catch (error) {
    if (attempts === 1 || !(error instanceof Refusal) || error.status !== 409)
      throw error;
    // The guard also refuses the repeat of an attempt that worked, and whose answer was lost.
    const { rollout } = await look();
    if (
      rollout?.decision?.kind !== 'rollback' ||
      rollout.id === left.id ||
      ![left.release, rollback?.leaves ?? left.release].includes(
        rollout.decision.rolledBack ?? left.release,
      ) ||
      rollout.release !== (release ?? rollout.release)
    )
      throw error;
    return { rollout, created: false };
  }
}

/** Someone who sees a failed rollout may mean to undo that, where the rollback takes out the release that succeeded before it. */
async function confirmIfSurprising(
  { name, rollout, lastSucceeded, rollback }: StageStatus,
  terminal: Screen,
): Promise<void> {
  if (
    !terminal.ask ||
    rollback?.leaves === undefined ||
    rollback.leaves !== lastSucceeded?.release ||
    rollback.leaves === rollout?.release ||
    rollout?.decision?.kind === 'rollback'
  )
    return;
  const { leaves, release, reason } = rollback;
  terminal.err(`${reason}.`);
  const answer = await terminal.ask(
    `Take release ${leaves} out of ${name}, and go back to release ${release}? [y/N] `,
  );
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new Refusal(
      `Nothing was rolled back. ${name} keeps release ${leaves}.`,
    );
}
