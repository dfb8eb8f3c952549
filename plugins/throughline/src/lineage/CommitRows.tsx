import { RiGitPullRequestLine } from '@remixicon/react';
import type { Changes } from '@throughline/backstage-plugin-common';
import { useState, type ReactNode } from 'react';
import { CommitNotes } from '../commits/CommitList';
import commits from '../commits/commits.module.css';
import { formatAuthors } from '../commits/formatAuthors';
import { HostLink } from '../commits/HostLink';
import { formatDuration } from '../display/format';
import text from '../display/text.module.css';
import { Folds } from '../trace/TimeAxis';
import type { LineageLayout } from './layOutLineage';
import styles from './lineage.module.css';

const AT_FIRST = 4;

/** Before the release: a row for each pull request and each commit without one, from when it was first written. */
export function CommitRows({
  layout,
  changes,
}: {
  layout: LineageLayout;
  changes: Changes;
}): JSX.Element {
  const { scale, releasedAt, written } = layout;
  const [all, setAll] = useState(false);
  const shown = all ? written : written.slice(0, AT_FIRST);
  const unlisted = changes.total - changes.commits.length;
  const released = scale.x(releasedAt);
  return (
    <>
      {shown.length > 0 && (
        <ol aria-label="Commits, earliest first">
          {shown.map(({ group, repo, at }, index) => (
            <li key={group.url} className={styles.row}>
              <Name shown={index === 0} />
              <div className={styles.track}>
                <Folds scale={scale} />
                <span
                  className={index === 0 ? styles.stem : styles.line}
                  style={{ left: released }}
                />
                {at !== undefined && (
                  <span
                    className={styles.written}
                    style={{ left: scale.x(at), width: released - scale.x(at) }}
                  />
                )}
                <p className={styles.commit} style={{ marginLeft: released }}>
                  <span>
                    <HostLink url={group.url}>
                      {repo ? `${repo} ${group.label}` : group.label}
                    </HostLink>{' '}
                    <bdi>{group.title}</bdi>
                  </span>{' '}
                  <span className={text.muted}>
                    <bdi>{formatAuthors(group.authors)}</bdi>
                    {at !== undefined && (
                      <time
                        dateTime={new Date(at).toISOString()}
                        title={new Date(at).toLocaleString()}
                      >
                        ,{' '}
                        <span className={text.unbroken}>
                          {formatDuration(releasedAt - at)}
                        </span>{' '}
                        before the release
                      </time>
                    )}
                  </span>
                </p>
              </div>
            </li>
          ))}
        </ol>
      )}
      {(written.length > AT_FIRST ||
        unlisted > 0 ||
        changes.notes.length > 0) && (
        <Remark layout={layout}>
          {written.length > AT_FIRST && (
            <button
              type="button"
              className={commits.more}
              aria-expanded={all}
              onClick={() => setAll(!all)}
            >
              {all ? 'Show fewer' : `Show ${written.length - AT_FIRST} more`}
            </button>
          )}
          {unlisted > 0 && (
            <p className={text.muted}>
              Only {changes.commits.length} of {changes.total} commits are
              listed.
            </p>
          )}
          <CommitNotes changes={changes} />
        </Remark>
      )}
    </>
  );
}

function Remark({
  layout: { scale, releasedAt, written },
  children,
}: {
  layout: LineageLayout;
  children: ReactNode;
}): JSX.Element {
  const left = scale.x(releasedAt);
  return (
    <div className={styles.row}>
      <Name shown={written.length === 0} />
      <div className={styles.track}>
        <Folds scale={scale} />
        {written.length > 0 && (
          <span className={styles.line} style={{ left }} />
        )}
        <div className={styles.commit} style={{ marginLeft: left }}>
          {children}
        </div>
      </div>
    </div>
  );
}

function Name({ shown }: { shown: boolean }): JSX.Element {
  return shown ? (
    <span className={`${styles.name} ${styles.originName}`} aria-hidden>
      <RiGitPullRequestLine size={16} />
      Commits
    </span>
  ) : (
    <span className={styles.name} />
  );
}
