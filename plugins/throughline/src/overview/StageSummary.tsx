import { RiErrorWarningFill, RiHourglassLine } from '@remixicon/react';
import type { AppStatus, Rollout } from '@throughline/backstage-plugin-common';
import { Link } from '../display/Link';
import { Age } from '../display/Age';
import { changedAt } from '../display/format';
import { Health } from '../display/Health';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { rolloutHref } from '../rollout/useChosenRollout';
import { healthOf } from '../stages/running/describeRunning';
import { Running } from '../stages/running/Running';
import { Sentence } from '../tab/Sentence';
import { needsAttention } from './needsAttention';
import styles from './OverviewCard.module.css';

const FEW_WORKLOADS = 2;

export function StageSummary({
  status,
  outage,
  tabHref,
}: {
  status: AppStatus;
  /** Why the status could not be refreshed. */
  outage?: string;
  tabHref: string;
}): JSX.Element {
  const concerns = needsAttention(status);
  return (
    <>
      {concerns.length > 0 && (
        <ul className={styles.concerns} aria-label="Needs attention">
          {concerns.map(({ urgent, subject, message }) => {
            const Icon = urgent ? RiErrorWarningFill : RiHourglassLine;
            return (
              <li key={`${subject} ${message}`} data-urgent={urgent}>
                <Icon size={16} aria-hidden />
                <p>
                  <strong>{subject}:</strong> <Sentence>{message}</Sentence>
                </p>
              </li>
            );
          })}
        </ul>
      )}
      {status.stages.length > 0 && (
        <table className={styles.stages} aria-label="Stages">
          <thead>
            <tr>
              {['Stage', 'In the cluster', 'Newest rollout'].map(name => (
                <th key={name} scope="col" className={text.muted}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {status.stages.map(stage => {
              const health = healthOf(stage, outage);
              return (
                <tr key={stage.name}>
                  <th scope="row">
                    <p>{stage.name}</p>
                    {health && (
                      <Health state={health.state} reason={health.reason} />
                    )}
                  </th>
                  <td>
                    <Running stage={stage} most={FEW_WORKLOADS} />
                  </td>
                  <td>
                    {stage.rollout && (
                      <Newest rollout={stage.rollout} tabHref={tabHref} />
                    )}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </>
  );
}

function Newest({
  rollout,
  tabHref,
}: {
  rollout: Rollout;
  tabHref: string;
}): JSX.Element {
  const { id, release, stage, state } = rollout;
  return (
    <div className={styles.pair}>
      <span className={styles.label} aria-hidden>
        Newest rollout:
      </span>
      <Link
        className={text.link}
        href={tabHref + rolloutHref(id)}
        aria-label={`Release ${release} in ${stage}`}
      >
        Release {release}
      </Link>
      <State state={state} />
      <span className={text.muted}>
        <Age of={changedAt(rollout)} />
      </span>
    </div>
  );
}
