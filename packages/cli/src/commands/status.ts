import {
  plainNames,
  type AppStatus,
  type Release,
  type ReleasedManifests,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { Backend } from '../Backend';
import { describeCanary } from '../describeCanary';
import { describeFollow, describePins, problemsOf } from '../describeImages';
import {
  describeHealth,
  describeLeftBehind,
  describeVersions,
  runningNotes,
} from '../describeRunning';
import { isObserved } from '../isObserved';
import {
  describeDecision,
  describePending,
  describeVerdict,
  toSecond,
} from '../promotion/describe';
import { json, paragraphs, problemLines, table, type Screen } from '../Screen';
import { suggestCommands } from '../suggestCommands';
import { oneLine } from '../Terminal';

export function addStatus(program: Command, terminal: Screen): void {
  program
    .command('status')
    .description('show what runs where, and any problem with the source')
    .argument('<app>')
    .option('--json', 'print JSON')
    .action(async (app: string, flags: { json?: boolean }) => {
      const backend = new Backend(terminal);
      const status = await backend.call((client, options) =>
        client.getStatus(app, options),
      );
      terminal.out(
        flags.json
          ? json(status)
          : describe(
              status,
              await releasesIn(status, backend),
              await canariesIn(status, backend),
            ),
      );
    });
}

/** The newest release and those in the stages: a rollout does not say whether its release was rejected. */
async function releasesIn(
  { app, release, stages }: AppStatus,
  backend: Backend,
): Promise<Release[]> {
  if (!release) return [];
  const others = new Set(
    stages.flatMap(({ rollout, lastSucceeded }) => [
      rollout?.release,
      lastSucceeded?.release,
    ]),
  );
  const older = await Promise.all(
    [...others].flatMap(id =>
      id === undefined || id === release.id
        ? []
        : backend.call((client, options) =>
            client.getRelease(app, id, options),
          ),
    ),
  );
  return [release, ...older.map(progress => progress.release)];
}

/** Each canary that runs, or has stopped its stage's newest rollout. Only a rollout's detail has the objectives. */
function canariesIn(
  { app, stages }: AppStatus,
  backend: Backend,
): Promise<string[][]> {
  return Promise.all(
    stages.map(async ({ name, rollout, canary: live }) => {
      const isNewest = live
        ? live.release === rollout?.release
        : rollout?.reason.startsWith('Canary');
      const canary =
        rollout && isNewest
          ? ((
              await backend.call((client, options) =>
                client.getRollout(app, rollout.id, options),
              )
            ).canary ?? live)
          : live;
      return canary ? describeCanary(name, canary) : [];
    }),
  );
}

function describe(
  {
    app,
    release,
    source,
    waitsForCi,
    follows = [],
    stages,
    decommissioning = [],
    leftBehind = [],
  }: AppStatus,
  releases: Release[],
  canaries: string[][],
): string[] {
  const at = release?.commit ? ` at ${release.commit.slice(0, 12)}` : '';
  const version = release?.version ? ` (version ${release.version})` : '';
  return paragraphs([
    release
      ? `${app}: the newest release is ${release.id}${version}${at}`
      : `${app}: no release yet`,
    (release?.manifests ?? []).map(describeManifests),
    release ? describePins(release) : [],
    follows.map(describeFollow),
    table([
      ['STAGE', 'RELEASE', 'STATE', 'RUNNING', 'HEALTH', 'REASON'],
      ...stages.map(row),
    ]),
    ...canaries,
    [
      ...stages.flatMap(runningNotes),
      ...leftBehind.flatMap(describeLeftBehind),
    ],
    [
      ...releases.flatMap(({ id, rejected }) =>
        rejected
          ? [`Release ${id} was rejected by ${describeVerdict(rejected)}`]
          : [],
      ),
      ...stages.flatMap(exception),
      ...stages.flatMap(waits),
      ...stages.flatMap(notes),
      ...stages.flatMap(warnings),
      ...decommissioning.map(
        ({ stage, reason }) => `${stage} is being decommissioned. ${reason}`,
      ),
      ...stages.flatMap(stage => suggestCommands(app, stage)),
    ],
    stages.flatMap(traceUrl),
    waitsForCi ? [waitsForCi.reason, `  CI runs: ${waitsForCi.command}`] : [],
    [...source.problems, ...problemsOf(follows)].flatMap(problemLines),
  ]);
}

function describeManifests({
  name,
  type,
  sources,
  charts,
}: ReleasedManifests): string {
  const held = charts.map(chart =>
    [chart.name, chart.version, chart.digest?.slice(0, 'sha256:'.length + 12)]
      .filter(Boolean)
      .join(' '),
  );
  return `Manifests ${name}: ${type} ${sources.join(', ')}${held.length > 0 ? ` (${held.join('; ')})` : ''}`;
}

function row(stage: StageStatus): string[] {
  const { rollout, lastSucceeded, running = [], health } = stage;
  const name = isObserved(stage) ? `${stage.name} (observed)` : stage.name;
  if (!rollout) return [name, '-', '-', '-', '-', idleReason(stage)];
  const before =
    lastSucceeded && lastSucceeded.id !== rollout.id
      ? ` (release ${lastSucceeded.release} last succeeded here)`
      : '';
  // Or "2 workloads ready" would stand beside "degraded 0/4".
  const isPast =
    rollout.state === 'Succeeded' &&
    ['degraded', 'progressing', 'unreachable'].includes(health?.state ?? '');
  return [
    name,
    String(rollout.release),
    rollout.state,
    describeVersions(running, [
      ...rollout.workloads,
      ...(lastSucceeded?.workloads ?? []),
    ]),
    describeHealth(health, running),
    plainNames(rollout.reason) + (isPast ? ' when the rollout ended' : before),
  ];
}

function idleReason({ next, waiting }: StageStatus): string {
  if (waiting?.length) return `Release ${waiting[0].release} is waiting`;
  return next.release === undefined
    ? plainNames(next.reason)
    : 'Waiting for a promotion';
}

function exception({ name, rollout }: StageStatus): string[] {
  const kind = rollout?.decision?.kind;
  return rollout && (kind === 'rollback' || kind === 'bypass')
    ? [
        `${name}, by ${plainNames(rollout.promotedBy ?? 'a rule')}: ${describeDecision(rollout)}`,
      ]
    : [];
}

function waits({ name, waiting = [] }: StageStatus): string[] {
  return waiting.flatMap(pending => describePending(pending, name));
}

function warnings({ name, rollout }: StageStatus): string[] {
  return (rollout?.warnings ?? []).map(
    warning => `${name}: warning: ${warning}`,
  );
}

function traceUrl({ name, rollout }: StageStatus): string[] {
  return rollout?.traceUrl ? [`${name}: trace at ${rollout.traceUrl}`] : [];
}

function notes({ name, pause, lastEvent, rollout }: StageStatus): string[] {
  if (pause)
    return [
      `${name} is paused since ${toSecond(pause.since)}, by ${pause.source === 'annotation' ? 'an annotation on ' : ''}${plainNames(pause.by)}${pause.reason ? `: ${oneLine(pause.reason)}` : ''}`,
    ];
  const isNews =
    lastEvent &&
    rollout &&
    lastEvent.kind.endsWith('repaired') &&
    lastEvent.time > rollout.createdAt;
  return isNews
    ? [`${name}, at ${toSecond(lastEvent.time)}: ${lastEvent.message}`]
    : [];
}
