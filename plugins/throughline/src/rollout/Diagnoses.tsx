import type {
  Diagnosis,
  Rollout,
  WorkloadProgress,
} from '@throughline/backstage-plugin-common';
import { useWorkloadLogs } from '../api/queries';
import { FailureNotice } from '../display/FailureNotice';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { PodTable, WarningTable } from './DiagnosisTables';
import { OutputToggle } from './OutputToggle';
import styles from './steps.module.css';
import { Tail } from './Tail';

interface InRollout {
  app: string;
  rollout: Rollout;
}

/** What the cluster said about each workload when it failed. */
export function Diagnoses({
  workloads,
  app,
  rollout,
}: InRollout & { workloads: WorkloadProgress[] }): JSX.Element | null {
  const diagnosed = workloads.flatMap(({ diagnosis, ...workload }) =>
    diagnosis && saysAnything(diagnosis) ? [{ ...workload, diagnosis }] : [],
  );
  if (diagnosed.length === 0) return null;
  return (
    <ul className={styles.steps}>
      {diagnosed.map(({ name, state, diagnosis }) => (
        // With the rollout in the key, one rollout's output never shows under another.
        <li key={`${rollout.id} ${name}`} className={styles.step}>
          <State state={state} iconOnly />
          <p className={styles.title}>
            {name}{' '}
            <span className={text.muted}>at the time of the failure</span>
          </p>
          {diagnosis.hasLogs && (
            <OutputToggle
              of={`the crashed container of ${name}`}
              app={app}
              stage={rollout.stage}
            >
              <LastLines app={app} rollout={rollout} workload={name} />
            </OutputToggle>
          )}
          {diagnosis.pods.length > 0 && (
            <div className={styles.expansion}>
              <PodTable workload={name} pods={diagnosis.pods} />
            </div>
          )}
          {diagnosis.events.length > 0 && (
            <div className={styles.expansion}>
              <WarningTable workload={name} events={diagnosis.events} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

function saysAnything({ pods, events, hasLogs }: Diagnosis): boolean {
  return pods.length > 0 || events.length > 0 || hasLogs;
}

function LastLines({
  app,
  rollout,
  workload,
}: InRollout & { workload: string }): JSX.Element {
  const { data, failure } = useWorkloadLogs(app, rollout.id, workload);
  if (!data) {
    return failure ? (
      <FailureNotice subject="the output" failure={failure} />
    ) : (
      <p className={text.muted}>Loading…</p>
    );
  }
  return data.text ? (
    <Tail label={`Last lines of ${workload}`} printed={data.text} />
  ) : (
    <p className={text.muted}>The container printed nothing.</p>
  );
}
