import { useApi } from '@backstage/frontend-plugin-api';
import { Button, Skeleton, VisuallyHidden } from '@backstage/ui';
import {
  looksLikeCommit,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive } from '../api/useLive';
import { FailureNotice } from '../display/FailureNotice';
import { Search } from '../display/Search';
import text from '../display/text.module.css';
import { CommitSought } from './CommitSought';
import { Comparison } from './Comparison';
import styles from './History.module.css';
import { ReleaseRow } from './ReleaseRow';
import { useHistoryQuery } from './useHistoryQuery';

const PAGE_SIZE = 20;
/** The API refuses a longer search. */
const MAX_SEARCH = 500;

export interface HistoryProps {
  app: string;
  stages: StageStatus[];
}

/** An app's releases, newest first, with where each has been. */
export function History({ app, stages }: HistoryProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [{ q, pages, picked, stage }, change] = useHistoryQuery();
  const query = { q: q.trim() || undefined, cursor: pages.at(-1) };
  const { data, failure } = useLive(
    ['releases', app, query.q, query.cursor],
    async signal => ({
      ...query,
      ...(await api.listReleases(
        app,
        { ...query, limit: PAGE_SIZE },
        { signal },
      )),
    }),
    () => 'quiet',
  );
  // The page before stays on screen while this one loads, and its cursor leads elsewhere.
  const current = data && data.q === query.q && data.cursor === query.cursor;
  const next = data?.nextCursor;
  // A short number alone is a release's.
  const sought =
    query.q && looksLikeCommit(query.q) && !/^\d{1,6}$/.test(query.q)
      ? query.q
      : undefined;
  const toggle = (id: number) =>
    change(
      {
        picked: picked.includes(id)
          ? picked.filter(other => other !== id)
          : [...picked.slice(-1), id],
      },
      { replace: true },
    );

  return (
    <section aria-label="History" className={styles.history}>
      <div className={styles.bar}>
        <div className={styles.search}>
          <Search
            label="Search releases"
            placeholder="Commit, #pull request, image, metadata or trace id"
            maxLength={MAX_SEARCH}
            value={q}
            onSearch={typed =>
              change({ q: typed, pages: [] }, { replace: true })
            }
          />
        </div>
        <p className={text.muted} role="status">
          {picked.length === 0 && 'Tick two releases to compare them.'}
          {picked.length === 1 &&
            `Tick another release to compare with release ${picked[0]}.`}
          {picked.length === 2 && `Comparing releases ${picked.join(' and ')}.`}
        </p>
        {picked.length > 0 && (
          <Button
            variant="tertiary"
            onPress={() => change({ picked: [], stage: undefined })}
          >
            Clear comparison
          </Button>
        )}
      </div>
      {sought && (
        <CommitSought
          key={sought}
          app={app}
          q={sought}
          unmatched={Boolean(current && data.items.length === 0)}
        />
      )}
      {picked.length === 2 && (
        <Comparison
          app={app}
          from={Math.min(...picked)}
          to={Math.max(...picked)}
          stage={stage}
          stages={stages.map(({ name }) => name)}
          onStage={name => change({ stage: name }, { replace: true })}
        />
      )}
      {failure && (
        <FailureNotice
          subject="the releases"
          failure={failure}
          stale={data !== undefined}
        />
      )}
      {!data && !failure && (
        <Skeleton
          role="progressbar"
          aria-label="Loading the releases"
          width="100%"
          height={240}
        />
      )}
      {data?.items.length === 0 && !sought && (
        <p role="status" className={styles.empty}>
          {data.q
            ? `No release matches “${data.q}”. Try its number, part of a commit or image, a pull request such as #12, KEY=VALUE, or the start of a trace id.`
            : `There are no ${data.cursor ? 'older releases' : 'releases yet'}.`}
        </p>
      )}
      {data && data.items.length > 0 && (
        <table
          className={styles.table}
          aria-label="Releases"
          aria-busy={!current}
        >
          <thead>
            <tr className={text.muted}>
              <th scope="col">
                <VisuallyHidden>Compare</VisuallyHidden>
              </th>
              <th scope="col">Release</th>
              <th scope="col">Contents</th>
              <th scope="col">Rollouts</th>
            </tr>
          </thead>
          <tbody>
            {data.items.map(item => (
              <ReleaseRow
                key={item.release.id}
                {...item}
                picked={picked.includes(item.release.id)}
                onToggle={() => toggle(item.release.id)}
              />
            ))}
          </tbody>
        </table>
      )}
      {(pages.length > 0 || next) && (
        <nav aria-label="Pages of releases" className={styles.pages}>
          <span className={text.muted}>Page {pages.length + 1}</span>
          <Button
            variant="secondary"
            isDisabled={pages.length === 0}
            onPress={() => change({ pages: pages.slice(0, -1) })}
          >
            Newer
          </Button>
          <Button
            variant="secondary"
            isDisabled={!next}
            onPress={() =>
              current && next && change({ pages: [...pages, next] })
            }
          >
            Older
          </Button>
        </nav>
      )}
    </section>
  );
}
