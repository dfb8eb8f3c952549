import { useWhereabouts } from '../commits/queries';
import styles from '../commits/whereabouts.module.css';
import { WhereaboutsView } from '../commits/WhereaboutsView';
import { Breakable } from '../display/Breakable';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';

export interface CommitSoughtProps {
  app: string;
  q: string;
  /** No release matches the search. */
  unmatched: boolean;
}

/** Where the commit or pull request is that a search of the history may name. */
export function CommitSought({
  app,
  q,
  unmatched,
}: CommitSoughtProps): JSX.Element | null {
  const { data, failure } = useWhereabouts(app, q);
  if (data?.found)
    return (
      <section aria-label="Where it is" className={styles.panel}>
        <WhereaboutsView found={data.found} />
      </section>
    );
  const fault = data?.refusal?.status === 503 ? data.refusal : failure;
  if (fault) return <FailureNotice subject="where it is" failure={fault} />;
  // A trace id, an image's digest or a URL in the metadata looks like a commit too.
  if (!unmatched) return null;
  return (
    <p role="status" className={text.muted}>
      <Breakable>
        {data?.refusal
          ? `No release matches “${q}”. ${data.refusal.message}`
          : 'Looking for it in the repos…'}
      </Breakable>
    </p>
  );
}
