import { RiGitCommitLine, RiGitPullRequestLine } from '@remixicon/react';
import type { Commit, CommitGroup } from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import text from '../display/text.module.css';
import styles from './commits.module.css';
import { formatAuthors } from './formatAuthors';
import { HostLink } from './HostLink';

export interface CommitGroupItemProps {
  group: CommitGroup;
  /** How a pull request's commits start out. */
  commits: 'open' | 'closed' | 'none';
}

/** A pull request with its commits, or a commit on its own. `bdi` keeps a committer's text from turning its neighbours around. */
export function CommitGroupItem({
  group,
  commits: shown,
}: CommitGroupItemProps): JSX.Element {
  const { label, isPullRequest, url, title, authors, authoredAt } = group;
  const { tickets, workloads, commits } = group;
  const Icon = isPullRequest ? RiGitPullRequestLine : RiGitCommitLine;
  const hasCommits = isPullRequest && shown !== 'none';
  return (
    <li className={styles.group}>
      <Icon size={16} aria-hidden />
      <div>
        <p>
          <span className={isPullRequest ? undefined : text.code}>
            <HostLink url={url}>{label}</HostLink>
          </span>{' '}
          <bdi>{title}</bdi>
        </p>
        <p className={styles.facts}>
          <bdi title={authors.join(', ')}>{formatAuthors(authors)}</bdi>{' '}
          {authoredAt && shown !== 'none' && <Age of={authoredAt} />}{' '}
          {hasCommits && commits.length === 1 && <Sha commit={commits[0]} />}{' '}
          {tickets.map(ticket => (
            <bdi key={ticket.url}>
              <HostLink url={ticket.url}>{ticket.id}</HostLink>{' '}
            </bdi>
          ))}
          {workloads.length > 0 && <span>In {workloads.join(', ')}</span>}
        </p>
        {hasCommits && commits.length > 1 && (
          <details open={shown === 'open'} className={styles.own}>
            <summary className={text.muted}>{commits.length} commits</summary>
            <ul aria-label={`Commits of ${label}`}>
              {commits.map(commit => (
                <li key={commit.sha}>
                  <Sha commit={commit} />{' '}
                  <span>
                    <bdi>{commit.subject}</bdi>{' '}
                    {!commit.isMerge && (
                      <bdi className={text.muted}>
                        {formatAuthors([
                          commit.author,
                          ...(commit.coAuthors ?? []),
                        ])}
                      </bdi>
                    )}
                  </span>
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
    </li>
  );
}

function Sha({ commit: { sha, url } }: { commit: Commit }): JSX.Element {
  return (
    <span className={text.code}>
      <HostLink url={url}>{sha.slice(0, 7)}</HostLink>
    </span>
  );
}
