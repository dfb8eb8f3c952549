import type {
  ContainerLog,
  PodLogs,
} from '@throughline/backstage-plugin-common';
import { InvalidArgumentError, type Command } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import { timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { json, type Screen } from '../Screen';
import { Refusal } from '../Terminal';

const POLL_MS = 1000;

interface Flags {
  follow?: boolean;
  pod?: string;
  lines?: number;
  timestamps?: boolean;
  timeout: number;
  json?: boolean;
}

export function addLogs(program: Command, terminal: Screen): void {
  program
    .command('logs')
    .description(
      "print the logs of the app's pods in a stage, with the last run of a container that crashes",
    )
    .argument('<app>')
    .argument('<stage>')
    .argument('[workload]', 'default: every workload')
    .option('-f, --follow', 'keep printing new lines, also of new pods')
    .option('--pod <name>', 'only this pod')
    .option(
      '--lines <count>',
      "how many of each container's last lines to print (default: 100)",
      parseLines,
    )
    .option('--timestamps', 'start each line with its time')
    .addOption(timeoutOption('how long --follow goes on'))
    .option('--json', 'print JSON; with --follow, one line for each reply')
    .action(
      (
        app: string,
        stage: string,
        workload: string | undefined,
        flags: Flags,
      ) => printLogs({ app, stage, workload }, flags, terminal),
    );
}

function parseLines(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 1000)
    throw new InvalidArgumentError('Give a number from 1 to 1000.');
  return Number(text);
}

async function printLogs(
  { app, stage, workload }: { app: string; stage: string; workload?: string },
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const { pod, lines, follow } = flags;
  const until = Date.now() + flags.timeout;
  const backend = new Backend(terminal, follow ? until : 0);
  const told = new Set<string>();
  let cursor: string | undefined;
  for (;;) {
    const query = { workload, pod, lines, cursor };
    const logs = await backend.call((client, options) =>
      client.getPodLogs(app, stage, query, options),
    );
    const notes = notesOf(logs, `${workload ?? app} has no pods in ${stage}.`);
    for (const note of notes) if (!told.has(note)) terminal.err(note);
    told.clear();
    for (const note of notes) told.add(note);

    const printed = linesOf(logs, flags);
    if (flags.json && !follow) terminal.out(json(logs));
    else if (printed.length > 0)
      terminal.out(flags.json ? JSON.stringify(logs) : printed);

    if (!follow) {
      if (logs.containers.some(({ error }) => error))
        throw new Refusal('Some logs could not be read.');
      if (logs.containers.length > 0 && printed.length === 0)
        terminal.err('No container has printed anything.');
      return;
    }
    if (terminal.isClosed?.()) return;
    if (Date.now() + POLL_MS > until) {
      terminal.err('Stopped following; raise --timeout to go on for longer.');
      return;
    }
    cursor = logs.cursor;
    await sleep(POLL_MS);
  }
}

const labelOf = ({ pod, container, previous }: ContainerLog) =>
  `[${pod}/${container}${previous ? ' previous' : ''}]`;

/** All that is no line of a log goes to stderr, so that the lines can be searched. */
function notesOf({ containers, omitted }: PodLogs, ifNone: string): string[] {
  if (containers.length === 0) return [ifNone];
  return [
    ...containers.flatMap(log =>
      [
        log.state !== 'Running' && log.state,
        log.skipped && 'Some lines were left out: there were too many.',
        log.error,
      ].flatMap(note => (note ? `${labelOf(log)} ${note}` : [])),
    ),
    ...(omitted
      ? [
          `Containers left out: ${omitted}. Name a workload or a --pod to see them.`,
        ]
      : []),
  ];
}

/** Of all containers together, in the order of their times. */
function linesOf({ containers }: PodLogs, { timestamps }: Flags): string[] {
  return containers
    .flatMap(log => {
      // The times of stdout and stderr may cross, but a container's lines keep their order.
      let order = '';
      return log.lines.map(({ time = '', text }) => {
        if (time > order) order = time;
        const stamp = timestamps && time ? `${time} ` : '';
        return { order, line: `${stamp}${labelOf(log)} ${text}` };
      });
    })
    .sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order))
    .map(({ line }) => line);
}
