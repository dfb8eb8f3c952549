import { MOST_RATIO } from './limits/Case';

export const FIGURES = {
  oneAppRatio: { must: 1.35, goal: 1.1 },
  hundredAppsRatio: { must: 1.25, goal: 1.1 },
  thousandAppsRatio: { must: 1.25, goal: 1.1 },
  checkedRolloutRatio: { must: 1.4, goal: 1.1 },
  chartRatio: { must: 1, goal: 0.7 },
  hundredChartsRatio: { must: 0.8, goal: 0.5 },
  fleetRatio: { must: 1.5, goal: 1.1 },
  burstLatencyRatio: { must: 3, goal: 1.5 },
  peakMemoryMiB: { must: 250, goal: 120 },
  idleRequests: { must: 0, goal: 0 },
  restartWrites: { must: 0, goal: 0 },
  statusRatio: { must: 1.5, goal: 1.1 },
  memoryMiB: { must: 250, goal: 100 },
  pollQuotaPercent: { must: 10, goal: 10 },
  limitsRatio: { must: MOST_RATIO, goal: 10 },
};

export type Figures = Partial<Record<keyof typeof FIGURES, number>>;

/** Progress goes to standard error, so that standard output holds only the result. */
export const tell = (line: string) => void process.stderr.write(`${line}\n`);

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function percentile(values: number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1];
}

/** The ratio of the medians. The sides take turns, also at going first. */
export async function compare(
  what: string,
  runs: number,
  sides: Record<string, (run: number) => Promise<number>>,
): Promise<number> {
  const entries = Object.entries(sides).map(([name, measure]) => ({
    name,
    measure,
    times: [] as number[],
  }));
  for (let run = 0; run < runs; run++)
    for (const { measure, times } of run % 2 ? entries : entries.toReversed())
      times.push(await measure(run));
  const round = (ms: number) => Number(ms.toFixed(ms < 20 ? 2 : 0));
  for (const { name, times } of entries)
    tell(
      `${what}, ${name}: median ${round(median(times))} ms of ${runs}, from ${round(Math.min(...times))} to ${round(Math.max(...times))}`,
    );
  return median(entries[0].times) / median(entries[1].times);
}
