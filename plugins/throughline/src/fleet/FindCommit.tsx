import { Skeleton } from '@backstage/ui';
import { looksLikeCommit } from '@throughline/backstage-plugin-common';
import type { ReactNode } from 'react';
import { useFleetWhereabouts } from '../commits/queries';
import where from '../commits/whereabouts.module.css';
import { WhereaboutsView } from '../commits/WhereaboutsView';
import { Breakable } from '../display/Breakable';
import { FailureNotice } from '../display/FailureNotice';
import { Link } from '../display/Link';
import { Search } from '../display/Search';
import text from '../display/text.module.css';
import styles from './FleetPage.module.css';
import { useAppLink } from './links';
import { MAX_SOUGHT } from './useFilters';

const NEITHER = 'That is neither a commit nor a pull request';
const FORMS =
  "Give at least 7 characters of a commit's id, a pull request's number such as #12, or the URL of either.";

export interface FindCommitProps {
  sought: string;
  onSearch(sought: string): void;
}

/** Where a commit or a pull request is, in every app that the user may read. */
export function FindCommit({ sought, onSearch }: FindCommitProps): JSX.Element {
  const q = sought.trim();
  return (
    <>
      <div className={styles.toolbar}>
        <Search
          className={styles.sought}
          label="Commit or pull request"
          placeholder="Commit, #pull request or URL"
          maxLength={MAX_SOUGHT}
          value={sought}
          onSearch={onSearch}
        />
      </div>
      {looksLikeCommit(q) ? (
        <Answers key={q} q={q} />
      ) : (
        <Empty title={q ? NEITHER : 'Where is my commit?'}>
          {!q &&
            'See the first release that holds it, and the stages that run it. '}
          {FORMS}
        </Empty>
      )}
    </>
  );
}

function Answers({ q }: { q: string }): JSX.Element {
  const { data, failure } = useFleetWhereabouts(q);
  const linkTo = useAppLink();
  if (data?.refusal?.status === 400)
    return <Empty title={NEITHER}>{FORMS}</Empty>;
  const fault = data?.refusal ?? failure;
  const notice = fault && (
    <FailureNotice
      subject="where it is"
      failure={fault}
      stale={!!data?.found}
    />
  );
  if (!data?.found)
    return (
      notice ?? (
        <Skeleton
          role="progressbar"
          aria-label="Looking for it"
          width="100%"
          height={160}
        />
      )
    );

  const { items, more } = data.found;
  const isUrl = /^https?:/i.test(q);
  if (items.length === 0)
    return (
      <Empty title={isUrl ? 'No app has it' : `No release has brought ${q}`}>
        {isUrl
          ? 'Either its repo has no such commit or pull request, or no app that you may read is made from that repo.'
          : 'It may be older than the releases, not released yet, or in an app that you may not read. Its URL on the Git host also finds what is old or not released.'}
      </Empty>
    );
  return (
    <>
      {notice}
      <p role="status" className={text.muted}>
        {more
          ? `These are the first ${items.length} apps that have it. For another, search that app's history.`
          : `Found in ${items.length} ${items.length === 1 ? 'app' : 'apps'}.`}
      </p>
      {items.map(item => {
        const { app, found, problem = '' } = item;
        const search = new URLSearchParams({ view: 'history', q });
        return (
          <section key={app} aria-label={app} className={where.panel}>
            <h2>
              <Link className={text.link} href={`${linkTo(item)}?${search}`}>
                {app}
              </Link>
            </h2>
            {found ? (
              <WhereaboutsView found={found} />
            ) : (
              <p>
                <Breakable>{problem}</Breakable>
              </p>
            )}
          </section>
        );
      })}
    </>
  );
}

function Empty({
  title,
  children,
}: {
  title: string;
  children: ReactNode;
}): JSX.Element {
  return (
    <div className={styles.empty} role="status">
      <strong className={styles.said}>{title}</strong>
      <p>{children}</p>
    </div>
  );
}
