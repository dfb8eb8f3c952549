import {
  countCommits,
  groupCommits,
  namesNoCommits,
  type Changes,
  type Commit,
  type RepoCommits,
} from '@throughline/backstage-plugin-common';
import { useId, useState } from 'react';
import { Breakable } from '../display/Breakable';
import text from '../display/text.module.css';
import { CommitGroupItem, type CommitGroupItemProps } from './CommitGroupItem';
import styles from './commits.module.css';
import { HostLink } from './HostLink';

/** Pull requests and lone commits of one repo, before the rest are folded. */
const AT_FIRST = { full: 8, brief: 3 };
/** Up to so many commits in all, those of each pull request start out open. */
const FEW_COMMITS = 10;

export interface CommitListProps {
  changes: Changes;
  /** For a stage's card: fewer pull requests, without their commits. */
  brief?: boolean;
  /** The words just above it give the count. */
  counted?: boolean;
}

/** What a release brings and takes away, and why that may not be all. Nothing, for an app whose commits are not known. */
export function CommitList({
  changes,
  brief = false,
  counted = false,
}: CommitListProps): JSX.Element | null {
  if (namesNoCommits(changes)) return null;
  const { commits, total, removed, removedTotal } = changes;
  const look = { brief, titled: !counted || (total > 0 && removedTotal > 0) };
  return (
    <div className={styles.commits} data-brief={brief || undefined}>
      <Side
        verb="Takes away"
        commits={removed}
        total={removedTotal}
        {...look}
      />
      <Side verb="Brings" commits={commits} total={total} {...look} />
      <CommitNotes changes={changes} />
    </div>
  );
}

export function CommitNotes({
  changes: { notes, pending },
}: {
  changes: Changes;
}): JSX.Element {
  return (
    <>
      {notes.map(note => (
        <p key={note} className={text.muted} role={pending ? 'status' : 'note'}>
          <Breakable>{note}</Breakable>
        </p>
      ))}
    </>
  );
}

function Side({
  verb,
  commits,
  total,
  brief,
  titled,
}: {
  verb: string;
  commits: Commit[];
  total: number;
  brief: boolean;
  titled: boolean;
}): JSX.Element | null {
  const id = useId();
  if (total === 0) return null;
  const repos = groupCommits(commits);
  const nested = commits.length <= FEW_COMMITS ? 'open' : 'closed';
  return (
    <div role="group" aria-labelledby={id} className={styles.side}>
      <p id={id} className={styles.count} hidden={!titled}>
        {verb} {countCommits(commits, total)}
      </p>
      {repos.map(repo => (
        <Repo
          key={repo.url}
          repo={repo}
          named={!brief || repos.length > 1}
          atFirst={brief ? AT_FIRST.brief : AT_FIRST.full}
          commits={brief ? 'none' : nested}
        />
      ))}
      {total > commits.length && (
        <p className={text.muted}>
          Only {commits.length} of the commits are listed.
        </p>
      )}
    </div>
  );
}

function Repo({
  repo: { url, name, groups },
  named,
  atFirst,
  commits,
}: Pick<CommitGroupItemProps, 'commits'> & {
  repo: RepoCommits;
  named: boolean;
  atFirst: number;
}): JSX.Element {
  const [all, setAll] = useState(false);
  return (
    <>
      {named && (
        <p className={text.muted}>
          In <HostLink url={url}>{name}</HostLink>
        </p>
      )}
      <ul aria-label={`In ${name}`} className={styles.groups}>
        {(all ? groups : groups.slice(0, atFirst)).map(group => (
          <CommitGroupItem key={group.url} group={group} commits={commits} />
        ))}
      </ul>
      {groups.length > atFirst && (
        <button
          type="button"
          className={styles.more}
          aria-expanded={all}
          onClick={() => setAll(!all)}
        >
          {all ? 'Show fewer' : `Show ${groups.length - atFirst} more`}
        </button>
      )}
    </>
  );
}
