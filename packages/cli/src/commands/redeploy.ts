import { InvalidArgumentError, type Command } from 'commander';
import { timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { findStage } from '../findStage';
import { isObserved } from '../isObserved';
import { listApps } from '../listApps';
import { messageLines, type Screen } from '../Screen';
import { Refusal, UsageError } from '../Terminal';
import { assertSucceeded, watchRollout } from '../wait';

interface Flags {
  all?: boolean;
  stage?: string;
  concurrency: number;
  keepGoing?: boolean;
  restart?: boolean;
  timeout: number;
}

export function addRedeploy(program: Command, terminal: Screen): void {
  program
    .command('redeploy')
    .description(
      "render what runs again, with today's settings, one stage after another",
    )
    .argument('[app]')
    .argument('[stage]', 'default: each stage whose newest rollout succeeded')
    .option(
      '--restart',
      'also replace the pods, as after a Secret has been rotated',
    )
    .option('--all', 'every app that you may read, a few at a time')
    .option('--stage <stage>', 'with --all: only this stage')
    .option(
      '--concurrency <apps>',
      'with --all: how many at a time',
      parseCount,
      3,
    )
    .option('--keep-going', 'with --all: go on to further apps after a failure')
    .addOption(timeoutOption('how long to wait for each rollout'))
    .action(
      async (
        app: string | undefined,
        stage: string | undefined,
        flags: Flags,
      ) => {
        if (Boolean(app) === Boolean(flags.all))
          throw new UsageError('Name one app, or pass --all.');
        if (app === undefined) await redeployAll(flags, terminal);
        else if (
          (await redeployApp(
            app,
            { ...flags, stage: stage ?? flags.stage },
            terminal,
          )) === 0
        )
          throw new Refusal(`${app} has no stage that can be redeployed.`);
      },
    );
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,2}$/.test(text))
    throw new InvalidArgumentError('Give a number from 1 to 999.');
  return Number(text);
}

/** Returns how many stages it redeployed. A failure in one stage keeps the change from the later ones. */
async function redeployApp(
  app: string,
  flags: Flags,
  terminal: Screen,
): Promise<number> {
  const { stages } = await new Backend(terminal).call((client, options) =>
    client.getStatus(app, options),
  );
  if (flags.stage !== undefined && !flags.all) findStage(stages, flags.stage);
  let count = 0;
  for (const stage of stages) {
    const { name, rollout, pause } = stage;
    if (!rollout || (flags.stage ?? name) !== name) continue;
    if (isObserved(stage)) {
      terminal.err(
        `${app} ${name}: skipped, since something else deploys there`,
      );
      continue;
    }
    if (pause || rollout.state !== 'Succeeded') {
      terminal.err(
        `${app} ${name}: skipped, since ${pause ? 'it is paused' : `its newest rollout is ${rollout.state}`}`,
      );
      continue;
    }
    const until = Date.now() + flags.timeout;
    // Not repeated: each request is a new rollout.
    const { id, release } = (
      await new Backend(terminal).call((client, options) =>
        flags.restart
          ? client.restart(app, name, {}, options)
          : client.redeploy(app, name, options),
      )
    ).rollout;
    const ended = await watchRollout(
      new Backend(terminal, until),
      terminal,
      until,
      {
        app,
        id,
        label: `${app} ${name}`,
      },
    );
    assertSucceeded(ended, release, `${app} ${name}`);
    terminal.out(
      `${flags.restart ? 'Restarted' : 'Redeployed'} release ${release} of ${app} in ${name}${
        ended.changedNothing
          ? ', but nothing changed. To replace its pods, pass --restart.'
          : ''
      }`,
    );
    count++;
  }
  return count;
}

async function redeployAll(flags: Flags, terminal: Screen): Promise<void> {
  const apps = (await listApps(new Backend(terminal))).map(({ app }) => app);

  const failed: string[] = [];
  let count = 0;
  // A setting that breaks one app is likely to break the rest, so a failure stops further apps from starting.
  const next = () =>
    failed.length === 0 || flags.keepGoing ? apps.shift() : undefined;
  const work = async () => {
    for (let app = next(); app !== undefined; app = next()) {
      try {
        const stages = await redeployApp(app, flags, terminal);
        count += stages;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        terminal.err(messageLines(error.message));
        failed.push(app);
      }
    }
  };
  await Promise.all(Array.from({ length: flags.concurrency }, work));
  if (failed.length > 0)
    throw new Refusal(
      `Failed: ${failed.join(', ')}.${apps.length > 0 ? ` Not started: ${apps.join(', ')}.` : ''}`,
    );
  if (count === 0)
    throw new Refusal(
      `No app has ${flags.stage ? `a stage "${flags.stage}"` : 'a stage'} that can be redeployed.`,
    );
}
