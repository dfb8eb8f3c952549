import { RiGitCommitLine } from '@remixicon/react';
import type { Release } from '@throughline/backstage-plugin-common';
import { CopyableId } from '../display/CopyableId';
import text from '../display/text.module.css';
import { Folds } from '../trace/TimeAxis';
import { TraceLink } from '../trace/TraceLink';
import type { LineageLayout } from './layOutLineage';
import styles from './lineage.module.css';

/** Where it began. A point and not a bar, as nothing says how long the CI run took. */
export function OriginRow({
  layout: { scale, releasedAt, outside, written },
  release,
}: {
  layout: LineageLayout;
  release: Release;
}): JSX.Element {
  const left = scale.x(releasedAt);
  const discovered = release.cause === 'discovery';
  const origin = discovered ? 'Cluster' : 'Release';
  return (
    <div className={styles.row}>
      <span className={`${styles.name} ${styles.originName}`}>
        <RiGitCommitLine size={16} aria-hidden />
        {outside.some(({ kind }) => kind === 'ci') ? 'CI' : origin}
      </span>
      <div className={styles.track}>
        <Folds scale={scale} />
        <span
          className={written.length > 0 ? styles.line : styles.stem}
          style={{ left }}
        />
        <span className={styles.milestone} style={{ left }} />
        <div className={styles.origin} style={{ marginLeft: left }}>
          <time
            dateTime={new Date(releasedAt).toISOString()}
            title={new Date(releasedAt).toLocaleString()}
          >
            {discovered
              ? 'First seen in the cluster'
              : `Release ${release.id} was cut`}
          </time>
          {release.commit && (
            <span role="group" aria-label="Commit">
              <span className={text.muted}>Commit</span>{' '}
              <CopyableId label="the commit" value={release.commit} />
            </span>
          )}
          {outside.map(({ kind, workload, traceId, spanId, traceUrl }) => {
            const what = kind === 'ci' ? 'CI run' : 'Linked trace';
            const name = workload ? `${what} of ${workload}` : what;
            return (
              <span key={traceId + spanId} role="group" aria-label={name}>
                <span className={text.muted}>{name}</span>{' '}
                <CopyableId label="the trace id" value={traceId} />{' '}
                <TraceLink url={traceUrl} />
              </span>
            );
          })}
        </div>
      </div>
    </div>
  );
}
