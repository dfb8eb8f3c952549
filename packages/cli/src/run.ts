import { Command, CommanderError } from 'commander';
import { addAbort } from './commands/abort';
import { addAdopt } from './commands/adopt';
import { addApprove } from './commands/approve';
import { addApps } from './commands/apps';
import { addChangePipeline } from './commands/changePipeline';
import { addChanges } from './commands/changes';
import { addConfirmRemoval } from './commands/confirmRemoval';
import { addContinue } from './commands/continue';
import { addConvert } from './commands/convert';
import { addDecommission } from './commands/decommission';
import { addDiff } from './commands/diff';
import { addDoctor } from './commands/doctor';
import { addDora } from './commands/dora';
import { addGive } from './commands/give';
import { addHistory } from './commands/history';
import { addInit } from './commands/init';
import { addLint } from './commands/lint';
import { addLogs } from './commands/logs';
import { addObjects } from './commands/objects';
import { addPause } from './commands/pause';
import { addPromote } from './commands/promote';
import { addRedeploy } from './commands/redeploy';
import { addReject } from './commands/reject';
import { addRelease } from './commands/release';
import { addRender } from './commands/render';
import { addRetry } from './commands/retry';
import { addRollback } from './commands/rollback';
import { addStatus } from './commands/status';
import { addTrace } from './commands/trace';
import { addWhere } from './commands/where';
import { linesOf, messageLines, screenOf } from './Screen';
import {
  processTerminal,
  Refusal,
  UsageError,
  type Terminal,
} from './Terminal';
import { VERSION } from './version';

export function createProgram(terminal: Terminal): Command {
  const screen = screenOf(terminal);
  const program = new Command('throughline')
    .description(
      'Takes an app through its stages, and traces how it got there.',
    )
    .version(VERSION)
    .addHelpText(
      'after',
      '\nCommands that call the backend read THROUGHLINE_URL (its base URL) and THROUGHLINE_TOKEN.',
    )
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .configureOutput({
      writeOut: text => screen.out(linesOf(text.trimEnd())),
      writeErr: text => screen.err(linesOf(text.trimEnd())),
    });
  for (const add of [
    addRelease,
    addPromote,
    addApprove,
    addReject,
    addConfirmRemoval,
    addRollback,
    addRetry,
    addContinue,
    addAbort,
    addApps,
    addStatus,
    addHistory,
    addObjects,
    addLogs,
    addDiff,
    addChanges,
    addWhere,
    addTrace,
    addDora,
    addPause,
    addRedeploy,
    addAdopt,
    addChangePipeline,
    addGive,
    addDecommission,
    addDoctor,
    addInit,
    addLint,
    addRender,
    addConvert,
  ])
    add(program, screen);
  return program;
}

/** Runs one command line, and returns its exit code: 0, 1 for a refusal or a failed rollout, or 2 for wrong usage. */
export async function run(
  args: string[],
  terminal: Terminal = processTerminal,
): Promise<number> {
  try {
    await createProgram(terminal).parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (!(error instanceof Refusal || error instanceof UsageError)) throw error;
    screenOf(terminal).err(messageLines(error.message));
    return error instanceof UsageError ? 2 : 1;
  }
}
