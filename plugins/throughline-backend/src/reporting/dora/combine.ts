import type {
  AppDora,
  Dora,
  StageDora,
} from '@throughline/backstage-plugin-common';
import { DAY_MS, median } from './measure';
import { DEFAULT_DAYS } from './readDora';
import { unitsOf } from './unitsOf';

const CAUSES = 10;

/** Several apps' measures as one, by the stages' names. */
export function combine(
  apps: Array<{ app: string; entityRef?: string; stages: StageDora[] }>,
  now: number,
  order: (a: string, b: string) => number,
): Dora {
  const each = apps.flatMap(({ stages, ...app }) =>
    stages.map(stage => ({ ...app, ...stage })),
  );
  const stages = [...Map.groupBy(each, ({ name }) => name)].map(
    ([name, all]): StageDora => {
      return {
        name,
        ...sumUp(all),
        causes: causesOf(
          all.map(({ name: _name, days: _days, ...app }) => app),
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
    units: unitsOf(stages),
  };
}

/** Counts are sums, and times are medians of the medians. */
export function sumUp(all: StageDora[]) {
  const { deployments, failures } = total(all);
  return {
    deployments,
    failures,
    deploymentsPerDay: all.reduce(
      (sum, stage) => sum + stage.deploymentsPerDay,
      0,
    ),
    leadTimeSeconds: median(all.flatMap(stage => stage.leadTimeSeconds ?? [])),
    changeFailureRate: deployments > 0 ? failures / deployments : undefined,
    recoveryTimeSeconds: median(
      all.flatMap(stage => stage.recoveryTimeSeconds ?? []),
    ),
  };
}

function causesOf(apps: AppDora[]): StageDora['causes'] {
  const heaviest = (weightOf: (app: AppDora) => number | undefined) =>
    apps
      .map(app => ({ app, weight: weightOf(app) ?? 0 }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight || a.app.app.localeCompare(b.app.app))
      .slice(0, CAUSES)
      .map(({ app }) => app);
  return {
    frequency: heaviest(app => app.deploymentsPerDay),
    leadTime: heaviest(app => app.leadTimeSeconds),
    failures: heaviest(app => app.failures),
    recoveryTime: heaviest(app => app.recoveryTimeSeconds),
  };
}

type Counts = Pick<StageDora, 'deployments' | 'failures'>;

function total(all: Counts[]): Counts {
  return {
    deployments: all.reduce((sum, { deployments }) => sum + deployments, 0),
    failures: all.reduce((sum, { failures }) => sum + failures, 0),
  };
}
