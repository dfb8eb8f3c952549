import {
  countCommits,
  namesNoCommits,
  type Changes,
} from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { CommitList, CommitNotes } from './CommitList';
import styles from './commits.module.css';
import { useWaitingCommits, type Waiting } from './queries';

/** For a stage's card, which has its own notice for a backend that does not answer. */
export function WaitingCommits(waiting: Waiting): JSX.Element | null {
  const { data } = useWaitingCommits(waiting);
  return data ? <CommitList brief changes={data} /> : null;
}

/** One line that opens into the list. With `onDemand` it asks nothing until then, which a long list of releases needs. */
export function FoldedCommits({
  onDemand,
  ...waiting
}: Waiting & { onDemand: boolean }): JSX.Element {
  return onDemand ? <OnDemand {...waiting} /> : <Counted {...waiting} />;
}

function Counted(waiting: Waiting): JSX.Element | null {
  const { data } = useWaitingCommits(waiting);
  if (!data || namesNoCommits(data)) return null;
  return (
    <details className={styles.folded}>
      <summary>{summarize(data)}</summary>
      <CommitList counted changes={data} />
    </details>
  );
}

function OnDemand(waiting: Waiting): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details
      className={styles.folded}
      onToggle={event => setOpen(event.currentTarget.open)}
    >
      <summary>Commits</summary>
      {open && <Asked {...waiting} />}
    </details>
  );
}

function Asked(waiting: Waiting): JSX.Element {
  const { data, failure } = useWaitingCommits(waiting);
  if (!data)
    return failure ? (
      <FailureNotice subject="the commits" failure={failure} />
    ) : (
      <p className={text.muted}>Loading…</p>
    );
  if (!namesNoCommits(data)) return <CommitList changes={data} />;
  return data.notes.length > 0 ? (
    <CommitNotes changes={data} />
  ) : (
    <p className={text.muted}>No commits differ.</p>
  );
}

function summarize(changes: Changes): string {
  const { commits, total, removed, removedTotal, notes } = changes;
  const parts = [
    total > 0 && `Brings ${countCommits(commits, total)}`,
    removedTotal > 0 && `Takes away ${countCommits(removed, removedTotal)}`,
  ].filter(Boolean);
  if (parts.length === 0) return 'Its commits are not known';
  const said = parts.join('. ');
  return notes.length > 0 ? `${said}, and maybe more` : said;
}
