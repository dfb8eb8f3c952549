import type {
  DoraUnits,
  StageDora,
} from '@throughline/backstage-plugin-common';

const DURATIONS = [
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
] as const;

/** One unit for each measure: the rarest stage deploys at least once in it, and the slowest takes at least one. */
export function unitsOf(stages: StageDora[]): DoraUnits {
  const rarest = Math.min(
    ...stages.flatMap(({ deploymentsPerDay }) => deploymentsPerDay || []),
  );
  const longer = rarest * 7 >= 1 ? 'week' : 'month';
  const unitOf = (measure: 'leadTimeSeconds' | 'recoveryTimeSeconds') =>
    DURATIONS.find(([, seconds]) =>
      stages.some(stage => (stage[measure] ?? 0) >= seconds),
    )?.[0] ?? 'second';
  return {
    frequency: rarest >= 1 ? 'day' : longer,
    leadTime: unitOf('leadTimeSeconds'),
    recoveryTime: unitOf('recoveryTimeSeconds'),
  };
}
