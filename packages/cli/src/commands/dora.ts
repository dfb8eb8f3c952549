import type { Dora, StageDora } from '@throughline/backstage-plugin-common';
import { InvalidArgumentError, type Command } from 'commander';
import { Backend } from '../Backend';
import { json, paragraphs, table, type Screen } from '../Screen';

export function addDora(program: Command, terminal: Screen): void {
  program
    .command('dora')
    .description("show each stage's four DORA measures")
    .argument('<app>')
    .option('--days <days>', 'how far to look back (default: 30)', parseDays)
    .option('--json', 'print JSON')
    .action(async (app: string, flags: { days?: number; json?: boolean }) => {
      const dora = await new Backend(terminal).call((client, options) =>
        client.getDora(app, { days: flags.days }, options),
      );
      terminal.out(flags.json ? json(dora) : describe(app, dora));
    });
}

function parseDays(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 365)
    throw new InvalidArgumentError('Give a number from 1 to 365.');
  return Number(text);
}

function describe(app: string, { since, until, stages }: Dora): string[] {
  return paragraphs([
    `${app}, from ${since} to ${until}`,
    table([
      [
        'STAGE',
        'DEPLOYMENTS',
        'FAILED',
        'PER DAY',
        'LEAD TIME',
        'FAILURE RATE',
        'RECOVERY TIME',
      ],
      ...stages.map(row),
    ]),
    'PER DAY counts successes. Times are medians. "-" means that there is nothing to measure.',
  ]);
}

function row(stage: StageDora): string[] {
  const rate = stage.changeFailureRate;
  return [
    stage.name,
    String(stage.deployments),
    String(stage.failures),
    // Significant digits, or one deployment in a year would read as none.
    String(Number(stage.deploymentsPerDay.toPrecision(3))),
    inLargestUnit(stage.leadTimeSeconds),
    rate === undefined ? '-' : `${tenths(rate * 100)}%`,
    inLargestUnit(stage.recoveryTimeSeconds),
  ];
}

const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['min', 60],
] as const;

function inLargestUnit(seconds: number | undefined): string {
  if (seconds === undefined) return '-';
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? ['s', 1];
  return `${tenths(seconds / size)} ${unit}`;
}

function tenths(value: number): number {
  return Number(value.toFixed(1));
}
