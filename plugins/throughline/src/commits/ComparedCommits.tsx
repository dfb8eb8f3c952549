import {
  namesNoCommits,
  type Changes,
} from '@throughline/backstage-plugin-common';
import type { Live } from '../api/useLive';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { CommitList } from './CommitList';
import styles from './commits.module.css';

export interface ComparedCommitsProps {
  commits: Live<Changes>;
  /** The release that the words around it name. After a rollout that stopped halfway, the commits start at another. */
  from?: number;
}

/** The commits within a diff. They arrive on their own, so that a slow Git host holds up nothing else. */
export function ComparedCommits({
  commits: { data, failure },
  from,
}: ComparedCommitsProps): JSX.Element | null {
  if (!data)
    return failure ? (
      <FailureNotice subject="the commits" failure={failure} />
    ) : (
      <p className={text.muted}>Looking for commits…</p>
    );
  if (namesNoCommits(data)) return null;
  return (
    <div className={styles.box}>
      {data.from !== undefined && data.from !== from && (
        <p className={text.muted}>Counted from release {data.from}.</p>
      )}
      <CommitList changes={data} />
    </div>
  );
}
