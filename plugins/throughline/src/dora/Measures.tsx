import type { AppDora, StageDora } from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import { formatCount } from '../fleet/words';
import { Causes } from './Causes';
import styles from './Dora.module.css';
import { formatFrequency, formatTime, type Units } from './units';

export function Measures({
  stage,
  units,
}: {
  stage: StageDora;
  units: Units;
}): JSX.Element {
  type Figures = StageDora | AppDora;
  const frequency = (of: Figures) =>
    formatFrequency(of.deploymentsPerDay, units.frequency);
  const leadTime = (of: Figures) =>
    formatTime(of.leadTimeSeconds, units.leadTime);
  const recoveryTime = (of: Figures) =>
    formatTime(of.recoveryTimeSeconds, units.recoveryTime);
  const failures = (of: Figures) =>
    `${formatCount(of.failures)} of ${formatCount(of.deployments)}`;
  const { causes } = stage;
  const measures = [
    {
      name: 'Deployment frequency',
      value: frequency(stage),
      how: 'How often a release succeeded here, at once or on a retry.',
      title: 'Most deployments',
      apps: causes?.frequency,
      figure: frequency,
    },
    {
      name: 'Lead time',
      value: leadTime(stage),
      how: 'The median time from writing a commit to its first success here.',
      title: 'Longest lead times',
      apps: causes?.leadTime,
      figure: leadTime,
    },
    {
      name: 'Change failure rate',
      value: stage.changeFailureRate?.toLocaleString('en', {
        style: 'percent',
        maximumSignificantDigits: 3,
      }),
      how: `${failures(stage)} deployments failed or had to be rolled back.`,
      title: 'Most failures',
      apps: causes?.failures,
      figure: failures,
    },
    {
      name: 'Time to recover',
      value: recoveryTime(stage),
      how: 'The median time from a failure to the next success here.',
      title: 'Slowest to recover',
      apps: causes?.recoveryTime,
      figure: recoveryTime,
    },
  ];
  return (
    <dl className={styles.measures}>
      {measures.map(({ name, value, how, apps = [], ...list }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd
            className={styles.value}
            data-absent={value === undefined || undefined}
          >
            {value ?? 'No data'}
          </dd>
          <dd className={text.muted}>{how}</dd>
          {apps.length > 0 && (
            <dd>
              <Causes apps={apps} {...list} />
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
