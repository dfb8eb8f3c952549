import { Skeleton } from '@backstage/ui';
import type {
  ReleaseDiff,
  ValueChange,
} from '@throughline/backstage-plugin-common';
import type { ReactNode } from 'react';
import { ComparedCommits } from '../commits/ComparedCommits';
import { useCommits } from '../commits/queries';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import { Sentence } from '../tab/Sentence';
import { describeSides } from './describeSides';
import styles from './diff.module.css';
import { Documents } from './Documents';
import { useDiff, type Comparison } from './useDiff';
import { Removals } from './Removals';

/** What differs between two releases. */
export function ReleaseDiffView(comparison: Comparison): JSX.Element {
  const { app, stage, from, to } = comparison;
  // Keyed, so that one comparison never stands in for the next while it loads.
  return <Loading key={[app, stage, from, to].join()} {...comparison} />;
}

function Loading(comparison: Comparison): JSX.Element {
  const { data, failure } = useDiff(comparison);
  const commits = useCommits(comparison);
  if (!data && !failure)
    return (
      <Skeleton
        role="progressbar"
        aria-label="Loading the changes"
        width="100%"
        height={64}
      />
    );
  return (
    <div role="group" aria-label="Changes" className={styles.diff}>
      {failure && (
        <FailureNotice
          subject="the changes"
          failure={failure}
          stale={data !== undefined}
        />
      )}
      {data ? (
        <Changes
          diff={data}
          commits={<ComparedCommits commits={commits} from={data.from} />}
        />
      ) : (
        commits.data && <ComparedCommits commits={commits} />
      )}
    </div>
  );
}

function Changes({
  diff,
  commits,
}: {
  diff: ReleaseDiff;
  commits: ReactNode;
}): JSX.Element {
  const { stage, from, to, commit, documents, notes = [] } = diff;
  const named = (kind: string, changes: ValueChange[]) =>
    changes.map(change => ({ ...change, kind }));
  const values = [
    ...named('Image', diff.images),
    ...named('Artifact', diff.artifacts),
    ...named(
      'Commit',
      commit
        ? [{ name: '', from: shorten(commit.from), to: shorten(commit.to) }]
        : [],
    ),
    ...named('Metadata', diff.metadata),
  ];
  const place = stage ? ` in ${stage}` : '';
  if (
    values.length + documents.length + notes.length === 0 &&
    !diff.removals &&
    from !== undefined
  )
    return (
      <>
        <p>
          Nothing changes{place}:{' '}
          {from === to
            ? `release ${to} is already there.`
            : `releases ${from} and ${to} are the same.`}
        </p>
        {from !== to && commits}
      </>
    );

  return (
    <>
      <Removals release={to} removals={diff.removals} />
      {notes.map(note => (
        <p key={note}>
          <Sentence>{note}</Sentence>
        </p>
      ))}
      <p className={text.muted}>
        {describeSides(diff)}
        {diff.envHidden &&
          ` The values of environment variables${documents.some(({ kind, name }) => kind === 'file' || name.startsWith('ConfigMap/')) ? ' and the content of config files' : ''} are hidden, because you may not read the logs of every stage.`}
      </p>
      {commits}
      {values.length > 0 && (
        <dl className={styles.values}>
          {values.map(({ kind, name, from: before, to: after, byHand }) => (
            <div key={`${kind} ${name}`} className={styles.value}>
              <dt>
                <span className={text.muted}>{kind}</span>{' '}
                <Breakable>{name}</Breakable>
                {byHand && <strong> (set by hand)</strong>}
              </dt>
              <dd>
                {before !== undefined && (
                  <del className={styles.line}>
                    <Breakable>{`- ${before}`}</Breakable>
                  </del>
                )}
                {after !== undefined && (
                  <ins className={styles.line}>
                    <Breakable>{`+ ${after}`}</Breakable>
                  </ins>
                )}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {documents.length > 0 && <Documents documents={documents} />}
    </>
  );
}

/** A whole hash breaks in the middle on a phone. */
function shorten(commit: string | undefined): string | undefined {
  return commit?.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, '$1');
}
