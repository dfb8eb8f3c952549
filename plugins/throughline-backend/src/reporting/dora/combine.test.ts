import type { StageDora } from '@throughline/backstage-plugin-common';
import { combine } from './combine';

const stage = (name: string, more: Partial<StageDora>): StageDora => ({
  name,
  deployments: 10,
  failures: 0,
  deploymentsPerDay: 1,
  days: [],
  ...more,
});

const { stages, units } = combine(
  [
    {
      app: 'shop',
      stages: [
        stage('dev', { deploymentsPerDay: 5, leadTimeSeconds: 20 }),
        stage('prod', { deploymentsPerDay: 0.1, leadTimeSeconds: 3_600 }),
      ],
    },
    {
      app: 'ledger',
      stages: [
        stage('prod', {
          deploymentsPerDay: 0.2,
          leadTimeSeconds: 10_800,
          failures: 3,
          recoveryTimeSeconds: 90,
        }),
      ],
    },
  ],
  0,
  (a, b) => a.localeCompare(b),
);

it('gives one unit for each measure, whatever each stage would take alone', () => {
  expect(units).toEqual({
    frequency: 'week',
    leadTime: 'hour',
    recoveryTime: 'minute',
  });
});

it('names the apps behind each figure, heaviest first', () => {
  expect(stages[1].causes).toMatchObject({
    leadTime: [{ app: 'ledger' }, { app: 'shop' }],
    failures: [{ app: 'ledger', failures: 3, deployments: 10 }],
    recoveryTime: [{ app: 'ledger', recoveryTimeSeconds: 90 }],
  });
});
