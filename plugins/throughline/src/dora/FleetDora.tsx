import { useApi } from '@backstage/frontend-plugin-api';
import { Select, Skeleton } from '@backstage/ui';
import type { Dora, StageDora } from '@throughline/backstage-plugin-common';
import type { ReactNode } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive } from '../api/useLive';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import page from '../fleet/FleetPage.module.css';
import { DayChart } from './DayChart';
import { everyDay, formatDay } from './days';
import styles from './Dora.module.css';
import { Measures } from './Measures';
import { PLAIN_UNITS } from './units';

export interface FleetDoraProps {
  owner?: string;
  stage?: string;
  onStage(stage: string): void;
  ownerSelect: ReactNode;
}

export function FleetDora({
  owner,
  stage,
  onStage,
  ownerSelect,
}: FleetDoraProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const { data: dora, failure } = useLive(
    ['fleet dora', owner],
    signal => api.getFleetDora({ owner }, { signal }),
    () => 'slow',
  );
  const stages = dora?.stages ?? [];
  const name = stage ?? likelyProduction(stages);
  const measured = stages.find(each => each.name === name);
  const names = new Set([
    ...stages.map(each => each.name),
    ...(name ? [name] : []),
  ]);
  return (
    <>
      <div className={page.toolbar}>
        {name && (
          <Select
            className={page.field}
            aria-label="Stage"
            options={[...names].map(id => ({ id, label: id }))}
            value={name}
            onChange={key => key !== null && onStage(String(key))}
          />
        )}
        {ownerSelect}
        <span className={text.muted}>The last 30 days</span>
      </div>
      {failure && (
        <FailureNotice
          subject="the DORA measures"
          failure={failure}
          stale={!!dora}
        />
      )}
      {!dora && !failure && (
        <Skeleton
          role="progressbar"
          aria-label="Loading the DORA measures"
          width="100%"
          height={240}
        />
      )}
      {dora &&
        (measured ? (
          <StageMeasures dora={dora} stage={measured} />
        ) : (
          <div className={page.empty} role="status">
            <strong>Nothing to measure{name && ` in ${name}`}</strong>
            <p>None of these apps has had a deployment{name && ' there'}.</p>
          </div>
        ))}
    </>
  );
}

/** No setting marks production, so its usual names stand in, and then the last stage. */
function likelyProduction(stages: StageDora[]): string | undefined {
  return (
    stages.find(({ name }) => /^prod(uction)?$/.test(name)) ?? stages.at(-1)
  )?.name;
}

function StageMeasures({
  dora,
  stage,
}: {
  dora: Dora;
  stage: StageDora;
}): JSX.Element {
  const days = everyDay(dora, stage.days);
  return (
    <>
      <Measures stage={stage} units={dora.units ?? PLAIN_UNITS} />
      <div className={styles.charts}>
        <DayChart title="Deployments by day" days={days} of="deployments" />
        <DayChart title="Failures by day" days={days} of="failures" />
      </div>
      <details className={styles.figures}>
        <summary>Show the charts as a table</summary>
        <table aria-label={`Days with a deployment in ${stage.name}`}>
          <thead>
            <tr>
              <th scope="col">Day (UTC)</th>
              <th scope="col">Deployments</th>
              <th scope="col">Failures</th>
            </tr>
          </thead>
          <tbody>
            {stage.days.map(({ date, deployments, failures }) => (
              <tr key={date}>
                <th scope="row">{formatDay(date)}</th>
                <td>{deployments}</td>
                <td>{failures}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
      <p className={text.muted}>
        A deployment is a release that reached the stage. Retries do not count,
        and neither do rollouts that stopped in their pre-deployment checks.
        Counts are added up across the apps. For times, each app has its own
        median, and the figure is the median of those. Lead time runs from each
        commit, so it includes code review and CI. Where no commit is known, it
        runs from cutting the release. Days are in UTC.
      </p>
    </>
  );
}
