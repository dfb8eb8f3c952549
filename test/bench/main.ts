import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { chartRuns } from './chartRuns';
import { FIGURES, tell, type Figures } from './figures';
import { fleetRatio } from './fleetRatio';
import { measureLimits } from './limits/measureLimits';
import { pollQuotaPercent } from './pollQuota';
import { scaleRuns } from './scaleRuns';
import { smallRuns } from './smallRuns';
import { thousandRuns } from './thousandRuns';

const USAGE = `Usage: npm run bench -- [--json] [--runs N] [--only NAME,NAME]
       npm run bench -- [--json] limits [PART_OF_A_NAME ...]
       npm run bench -- scale [APPS]`;
const NAMES = Object.keys(FIGURES) as Array<keyof Figures>;
const OF_A_FEW: typeof NAMES = [
  'oneAppRatio',
  'hundredAppsRatio',
  'checkedRolloutRatio',
  'statusRatio',
];
const OF_CHARTS: typeof NAMES = ['chartRatio', 'hundredChartsRatio'];
const OF_A_THOUSAND: typeof NAMES = [
  'thousandAppsRatio',
  'burstLatencyRatio',
  'peakMemoryMiB',
  'idleRequests',
  'restartWrites',
  'memoryMiB',
];
/** They need no cluster, and do not depend on the machine's speed or load. */
const ON_THEIR_OWN: typeof NAMES = ['limitsRatio', 'pollQuotaPercent'];

function readOptions() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        json: { type: 'boolean' },
        runs: { type: 'string', default: '3' },
        only: { type: 'string' },
      },
    });
    const [part, ...rest] = positionals;
    if (part !== undefined && !['limits', 'scale'].includes(part))
      throw new Error(
        `There is no part "${part}". Use limits, scale or --only.`,
      );
    const [apps = '10000'] = part === 'scale' ? rest : [];
    if (!/^[1-9]\d*$/.test(apps))
      throw new Error('scale takes a whole number of apps above 0.');
    const only = values.only?.split(',') ?? (part ? ['limitsRatio'] : NAMES);
    const unknown = only.find(name => !Object.hasOwn(FIGURES, name));
    if (unknown !== undefined)
      throw new Error(
        `There is no figure "${unknown}". Use ${NAMES.join(', ')}.`,
      );
    if (!/^[1-9]\d*$/.test(values.runs))
      throw new Error('--runs takes a whole number above 0.');
    return {
      json: values.json,
      limits: rest,
      scale: part === 'scale' ? Number(apps) : undefined,
      runs: Number(values.runs),
      wanted: NAMES.filter(name => only.includes(name)),
    };
  } catch (error) {
    tell(`${(error as Error).message}\n${USAGE}`);
    return process.exit(2);
  }
}

async function main() {
  const { json, runs, wanted, limits, scale } = readOptions();
  tell(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
  );
  if (scale) {
    process.stdout.write(`${JSON.stringify(await scaleRuns(scale))}\n`);
    return;
  }
  const isWanted = (name: keyof Figures) => wanted.includes(name);
  const figures: Figures = {
    ...(wanted.includes('limitsRatio') && {
      limitsRatio: await measureLimits(limits),
    }),
    ...(wanted.includes('pollQuotaPercent') && {
      pollQuotaPercent: await pollQuotaPercent(),
    }),
    ...(OF_A_FEW.some(isWanted) && (await smallRuns(isWanted))),
    ...(OF_CHARTS.some(isWanted) && (await chartRuns(isWanted))),
    ...(isWanted('fleetRatio') && { fleetRatio: await fleetRatio() }),
    ...(OF_A_THOUSAND.some(isWanted) && (await thousandRuns(runs))),
  };
  const rounded = wanted.map(
    name => [name, Number(figures[name]!.toFixed(2))] as const,
  );
  const lines = rounded.map(([name, value]) => {
    const { must, goal } = FIGURES[name];
    return `${name.padEnd(20)}${String(value).padStart(8)}   must ${String(must).padEnd(4)} goal ${String(goal).padEnd(5)}${value > must ? 'MISSED' : ''}`;
  });
  process.stdout.write(
    `${json ? JSON.stringify(Object.fromEntries(rounded)) : lines.join('\n')}\n`,
  );
  // The other figures are of wall time or memory, which depend on the machine.
  if (ON_THEIR_OWN.some(name => (figures[name] ?? 0) > FIGURES[name].must))
    process.exitCode = 1;
}

void main();
