import type {
  AppDora,
  Dora,
  DoraUnits,
  StageDora,
} from '@throughline/backstage-plugin-common';
import { InvalidArgumentError, type Command } from 'commander';
import { Backend } from '../Backend';
import { json, paragraphs, table, type Screen } from '../Screen';
import { UsageError } from '../Terminal';

const CAUSES_SHOWN = 3;

/** Those of the figures themselves. */
const BASE_UNITS: DoraUnits = {
  frequency: 'day',
  leadTime: 'second',
  recoveryTime: 'second',
};
const DAYS_IN = { day: 1, week: 7, month: 30 };
const DURATIONS = {
  second: ['s', 1],
  minute: ['min', 60],
  hour: ['h', 3_600],
  day: ['d', 86_400],
} as const;

interface Flags {
  days?: number;
  owner?: string;
  json?: boolean;
}

export function addDora(program: Command, terminal: Screen): void {
  program
    .command('dora')
    .description("show each stage's four DORA measures")
    .argument(
      '[app]',
      'default: all apps together, and those that weigh most in each measure',
    )
    .option(
      '--days <days>',
      'how far to look back for one app (default: 30)',
      parseDays,
    )
    .option(
      '--owner <ref>',
      "only this owner's apps, such as group:default/payments",
    )
    .option('--json', 'print JSON')
    .action(async (app: string | undefined, flags: Flags) => {
      const { days, owner } = flags;
      if (app !== undefined && owner !== undefined)
        throw new UsageError('Give an app or --owner, not both.');
      if (app === undefined && days !== undefined)
        throw new UsageError(
          'Across apps, the measures always cover 30 days. Name an app, or leave out --days.',
        );
      const dora = await new Backend(terminal).call((client, options) =>
        app === undefined
          ? client.getFleetDora({ owner }, options)
          : client.getDora(app, { days }, options),
      );
      const subject = app ?? (owner ? `The apps of ${owner}` : 'All apps');
      terminal.out(flags.json ? json(dora) : describe(subject, dora));
    });
}

function parseDays(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 365)
    throw new InvalidArgumentError('Give a number from 1 to 365.');
  return Number(text);
}

function describe(subject: string, dora: Dora): string[] {
  const { since, until, stages, units = BASE_UNITS } = dora;
  const per = `PER ${units.frequency.toUpperCase()}`;
  return paragraphs([
    `${subject}, from ${since} to ${until}`,
    table([
      [
        'STAGE',
        'DEPLOYMENTS',
        'FAILED',
        per,
        'LEAD TIME',
        'FAILURE RATE',
        'RECOVERY TIME',
      ],
      ...stages.map(stage => row(stage, units)),
    ]),
    `${per} counts successes. Times are medians. "-" means that there is nothing to measure.`,
    'Lead time runs from each commit, or from the release where no commit is known.',
    ...stages.map(stage => describeCauses(stage, units)),
  ]);
}

function row(stage: StageDora, units: DoraUnits): string[] {
  const rate = stage.changeFailureRate;
  return [
    stage.name,
    String(stage.deployments),
    String(stage.failures),
    frequency(stage, units),
    duration(stage.leadTimeSeconds, units.leadTime),
    rate === undefined ? '-' : `${tenths(rate * 100)}%`,
    duration(stage.recoveryTimeSeconds, units.recoveryTime),
  ];
}

function describeCauses(
  { name, causes }: StageDora,
  units: DoraUnits,
): string[] {
  if (!causes) return [];
  const line = (
    title: string,
    apps: AppDora[],
    figure: (app: AppDora) => string,
  ) => {
    const named = apps
      .slice(0, CAUSES_SHOWN)
      .map(app => `${app.app} (${figure(app)})`);
    return named.length > 0 ? [[`  ${title}`, named.join(', ')]] : [];
  };
  const rows = [
    ...line(
      'Most deployments',
      causes.frequency,
      app => `${frequency(app, units)} a ${units.frequency}`,
    ),
    ...line('Longest lead time', causes.leadTime, app =>
      duration(app.leadTimeSeconds, units.leadTime),
    ),
    ...line(
      'Most failures',
      causes.failures,
      app => `${app.failures} of ${app.deployments}`,
    ),
    ...line('Slowest recovery', causes.recoveryTime, app =>
      duration(app.recoveryTimeSeconds, units.recoveryTime),
    ),
  ];
  return rows.length > 0 ? [`In ${name}:`, ...table(rows)] : [];
}

/** Significant digits, or one deployment in a year would read as none. */
function frequency(
  { deploymentsPerDay }: Pick<StageDora, 'deploymentsPerDay'>,
  units: DoraUnits,
): string {
  const value = deploymentsPerDay * DAYS_IN[units.frequency];
  return String(Number(value.toPrecision(3)));
}

function duration(
  seconds: number | undefined,
  unit: DoraUnits['leadTime'],
): string {
  if (seconds === undefined) return '-';
  const [symbol, size] = DURATIONS[unit];
  const value = tenths(seconds / size);
  return `${value === 0 && seconds > 0 ? '<0.1' : value} ${symbol}`;
}

function tenths(value: number): number {
  return Number(value.toFixed(1));
}
