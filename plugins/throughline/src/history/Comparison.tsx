import { Select } from '@backstage/ui';
import { useEffect, useRef } from 'react';
import { ReleaseDiffView } from '../diff/ReleaseDiffView';
import styles from './History.module.css';

/** No stage's name has a space. */
const NO_STAGE = 'no stage';

export interface ComparisonProps {
  app: string;
  from: number;
  to: number;
  stage?: string;
  stages: string[];
  onStage(stage: string | undefined): void;
}

export function Comparison({
  stages,
  onStage,
  ...compared
}: ComparisonProps): JSX.Element {
  const { from, to, stage } = compared;
  const ref = useRef<HTMLElement>(null);
  // The second release may have been picked far down the list.
  useEffect(() => {
    ref.current?.scrollIntoView({ block: 'nearest' });
  }, [from, to]);
  return (
    <section ref={ref} aria-label="Comparison" className={styles.comparison}>
      <div className={styles.bar}>
        <h2 className={styles.title}>
          Release {from} → release {to}
        </h2>
        <Select
          className={styles.stage}
          aria-label="Stage to compare objects for"
          options={[
            { id: NO_STAGE, label: 'Without Kubernetes objects' },
            ...stages.map(id => ({ id, label: `With the objects in ${id}` })),
          ]}
          value={stage ?? NO_STAGE}
          onChange={id => onStage(id === NO_STAGE ? undefined : String(id))}
        />
      </div>
      <ReleaseDiffView {...compared} />
    </section>
  );
}
