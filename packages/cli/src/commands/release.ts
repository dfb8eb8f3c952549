import {
  explainInvalidTraceparent,
  isFinished,
  type ReleaseProgress,
} from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { randomUUID } from 'node:crypto';
import { pairsOption, timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { describeUnpinned } from '../describeImages';
import { findStage } from '../findStage';
import { describeWaits } from '../promotion/describe';
import { json, problemLines, type Screen } from '../Screen';
import { Refusal } from '../Terminal';
import {
  assertSucceeded,
  describeRollout,
  watch,
  type PollResult,
} from '../wait';

interface Flags {
  image?: Record<string, string>;
  artifact?: Record<string, string>;
  metadata?: Record<string, string>;
  commit?: string;
  pin?: boolean;
  originCommit?: Record<string, string>;
  traceparent?: string;
  tracestate?: string;
  workload?: string;
  idempotencyKey?: string;
  wait?: string;
  timeout: number;
  json?: boolean;
}

export function addRelease(program: Command, terminal: Screen): void {
  program
    .command('release')
    .description("read the app's source and cut a release")
    .argument('<app>')
    .addOption(
      pairsOption(
        '--image <WORKLOAD=IMAGE>',
        "a workload's image, or with WORKLOAD/CONTAINER one container's",
      ),
    )
    .addOption(
      pairsOption('--artifact <NAME=VERSION>', "another artifact's version"),
    )
    .option(
      '--pin',
      'also pin the images that carry over unpinned, and look up again the tags that only files name',
    )
    .option('--commit <sha>', 'read the source at this commit')
    .addOption(
      pairsOption(
        '--origin-commit <WORKLOAD=SHA>',
        "the commit in a workload's origin repo that its image was built from",
      ),
    )
    .addOption(
      pairsOption('--metadata <KEY=VALUE>', 'metadata for checks and spans'),
    )
    .option(
      '--traceparent <traceparent>',
      "the CI run's W3C traceparent, which each rollout links to",
    )
    .option('--tracestate <tracestate>', 'the tracestate that goes with it')
    .option(
      '--workload <workload>',
      'give the metadata and traceparent to this workload, for as long as its image stays',
    )
    .option(
      '--idempotency-key <key>',
      'a repeat with this key returns the same release',
    )
    .option(
      '--wait <stage>',
      'wait until the release has finished in this stage',
    )
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .action((app: string, flags: Flags) => release(app, flags, terminal));
}

async function release(
  app: string,
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const {
    image: images,
    artifact: artifacts,
    metadata,
    commit,
    traceparent,
    tracestate,
    workload,
    wait: stage,
  } = flags;
  const invalid =
    traceparent === undefined
      ? undefined
      : explainInvalidTraceparent(traceparent);
  if (invalid)
    throw new Refusal(
      `--traceparent "${traceparent}" is not a W3C traceparent: ${invalid}.`,
    );

  const until = Date.now() + flags.timeout;
  const backend = new Backend(terminal, stage === undefined ? 0 : until);
  if (stage !== undefined) {
    // Before the release is cut: a slip of the finger should deploy nothing.
    const { stages } = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    if (stages.length > 0) findStage(stages, stage);
  }

  const idempotencyKey = flags.idempotencyKey ?? randomUUID();
  const request = {
    images,
    artifacts,
    metadata,
    commit,
    pin: flags.pin,
    originCommits: flags.originCommit,
    traceparent,
    tracestate,
    workload,
    idempotencyKey,
  };
  const result = await backend.call((client, options) =>
    client.createRelease(app, request, options),
  );
  const { id, workloads } = result.release;
  for (const warning of result.warnings) terminal.err(problemLines(warning));
  if (!flags.json) {
    const versions = workloads
      .map(({ name, version }) => `${name} ${version}`)
      .join(', ');
    terminal.out(
      `${result.created ? `Cut release ${id} of ${app}` : `Release ${id} of ${app} is the same`}: ${versions}`,
    );
    for (const line of describeUnpinned(result.release)) terminal.out(line);
  }
  if (stage === undefined) {
    if (flags.json) terminal.out(json(result));
    return;
  }

  const polled = await watch(terminal, until, async () => {
    const progress = await backend.call((client, options) =>
      client.getRelease(app, id, options),
    );
    return {
      ...pollResultOf(progress, stage),
      ...(await stepsOf(backend, app, progress)),
    };
  });
  if (flags.json)
    terminal.out(json({ ...result, rollout: polled.rollout ?? null }));
  assertSucceeded(polled, id, stage);
}

function pollResultOf({ stages }: ReleaseProgress, name: string): PollResult {
  const goal = findStage(stages, name);
  const { rollout, outlook, reason } = goal;
  const lines = stages.flatMap((stage, index) => {
    if (stage.rollout) return [[stage.name, describeRollout(stage.rollout)]];
    const { waitingFor = [] } = stage;
    const holdsItUp =
      index < stages.indexOf(goal) &&
      waitingFor.length > 0 &&
      waitingFor.every(({ kind }) => kind !== 'upstream');
    return stage.outlook === 'waiting' && (stage === goal || holdsItUp)
      ? [[stage.name, describeWaits(waitingFor) || stage.reason]]
      : [];
  });
  return {
    progress: Object.fromEntries(lines),
    warnings: Object.fromEntries(
      stages.map(stage => [stage.name, stage.rollout?.warnings]),
    ),
    rollout: rollout ?? undefined,
    stopped: outlook === 'stopped' ? reason : undefined,
  };
}

async function stepsOf(
  backend: Backend,
  app: string,
  { stages }: ReleaseProgress,
): Promise<Pick<PollResult, 'deliveries' | 'checks'>> {
  const deliveries: PollResult['deliveries'] = {};
  const checks: PollResult['checks'] = {};
  for (const { name, rollout } of stages) {
    // The check that fails a rollout may get its URL only then.
    if (!rollout || (isFinished(rollout.state) && rollout.state !== 'Failed'))
      continue;
    const detail = await backend.call((client, options) =>
      client.getRollout(app, rollout.id, options),
    );
    deliveries[name] = detail.deliveries;
    checks[name] = detail.checks;
  }
  return { deliveries, checks };
}
