import type {
  ReleasedImage,
  WorkloadProgress,
} from '@throughline/backstage-plugin-common';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import { Pins } from '../source/ImageFacts';
import { Sentence } from '../tab/Sentence';
import { useOwnWorkloadFirst } from '../tab/useOwnWorkloadFirst';
import styles from './steps.module.css';

export function Workloads({
  workloads,
  images = [],
}: {
  workloads: WorkloadProgress[];
  /** All of the release's. */
  images?: ReleasedImage[];
}): JSX.Element {
  const ordered = useOwnWorkloadFirst(workloads);
  if (workloads.length === 0)
    return <p className={text.muted}>This release has no workloads.</p>;
  return (
    <>
      <ul className={styles.steps}>
        {ordered.map(({ name, version, image, state, reason, object, own }) => (
          <li key={name} className={styles.step}>
            <State state={state} iconOnly />
            <div>
              <p className={styles.title}>
                {name} <span className={text.code}>{version}</span>
                {own && (
                  <strong className={styles.reason}> (this entity)</strong>
                )}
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
      {images.length > 0 && (
        <div className={text.muted}>
          <Pins images={images} />
        </div>
      )}
    </>
  );
}
