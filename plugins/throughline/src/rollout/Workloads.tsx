import type { WorkloadProgress } from '@throughline/backstage-plugin-common';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import { Sentence } from '../tab/Sentence';
import { useOwnWorkloadFirst } from '../tab/useOwnWorkloadFirst';
import styles from './steps.module.css';

export function Workloads({
  workloads,
}: {
  workloads: WorkloadProgress[];
}): JSX.Element {
  const ordered = useOwnWorkloadFirst(workloads);
  if (workloads.length === 0)
    return <p className={text.muted}>This release has no workloads.</p>;
  return (
    <ul className={styles.steps}>
      {ordered.map(({ name, version, image, state, reason, object, own }) => (
        <li key={name} className={styles.step}>
          <State state={state} iconOnly />
          <div>
            <p className={styles.title}>
              {name} <span className={text.code}>{version}</span>
              {own && <strong className={styles.reason}> (this entity)</strong>}
            </p>
            {object && (
              <p className={text.code}>
                <Breakable>{object}</Breakable>
              </p>
            )}
            <p className={text.muted}>
              <Breakable>{image}</Breakable>
            </p>
            <p className={styles.reason}>
              <Sentence>{reason}</Sentence>
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}
