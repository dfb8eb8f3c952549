import type { Dora, StageDora } from '@throughline/backstage-plugin-common';
import { DAY_MS, median } from './measure';
import { DEFAULT_DAYS } from './readDora';

/** Several apps' measures as one, by the stages' names. */
export function combine(
  apps: StageDora[][],
  now: number,
  order: (a: string, b: string) => number,
): Dora {
  const stages = [...Map.groupBy(apps.flat(), ({ name }) => name)].map(
    ([name, all]): StageDora => {
      const { deployments, failures } = total(all);
      return {
        name,
        deployments,
        failures,
        deploymentsPerDay: all.reduce(
          (sum, stage) => sum + stage.deploymentsPerDay,
          0,
        ),
        leadTimeSeconds: median(
          all.flatMap(stage => stage.leadTimeSeconds ?? []),
        ),
        changeFailureRate: deployments > 0 ? failures / deployments : undefined,
        recoveryTimeSeconds: median(
          all.flatMap(stage => stage.recoveryTimeSeconds ?? []),
        ),
        days: [
          ...Map.groupBy(
            all.flatMap(({ days }) => days),
            ({ date }) => date,
          ),
        ]
          .map(([date, days]) => ({ date, ...total(days) }))
          .sort((a, b) => a.date.localeCompare(b.date)),
      };
    },
  );
  return {
    since: new Date(now - DEFAULT_DAYS * DAY_MS).toISOString(),
    until: new Date(now).toISOString(),
    stages: stages.sort((a, b) => order(a.name, b.name)),
  };
}

type Counts = Pick<StageDora, 'deployments' | 'failures'>;

function total(all: Counts[]): Counts {
  return {
    deployments: all.reduce((sum, { deployments }) => sum + deployments, 0),
    failures: all.reduce((sum, { failures }) => sum + failures, 0),
  };
}
