import { Button, Card } from '@backstage/ui';
import type {
  AwaitedApproval,
  PromotionOutcome,
} from '@throughline/backstage-plugin-common';
import { useId, useRef, useState } from 'react';
import { FoldedCommits } from '../commits/WaitingCommits';
import { Link } from '../display/Link';
import { Age } from '../display/Age';
import { FailureNotice } from '../display/FailureNotice';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { useDialog } from '../display/useDialog';
import { ApproveDialog } from '../stages/ApproveDialog';
import styles from './FleetPage.module.css';
import { useAppLink } from './links';
import { useMyApprovals } from './queries';
import { formatCount } from './words';

const AT_FIRST = 5;
const AT_MOST = 200;

export function Approvals(): JSX.Element {
  const [all, setAll] = useState(false);
  const { data, failure, refresh } = useMyApprovals(all ? AT_MOST : AT_FIRST);
  const [answered, setAnswered] = useState<string>();
  const linkTo = useAppLink();
  const id = useId();
  const heading = useRef<HTMLHeadingElement>(null);
  const dialog = useDialog<AwaitedApproval>(() => heading.current?.focus());
  const { items = [], total = 0 } = data ?? {};
  const summary = () => {
    if (!data) return failure ? '' : 'Loading…';
    if (total === 0) return 'Nothing is waiting';
    return `${formatCount(total)} ${total === 1 ? 'release' : 'releases, oldest first'}`;
  };
  return (
    <Card className={styles.card} role="region" aria-labelledby={id}>
      <div className={styles.heading}>
        <h2 id={id} ref={heading} tabIndex={-1}>
          Waiting for your approval
        </h2>
        <span className={text.muted}>{summary()}</span>
        <span className={text.muted} role="status">
          {answered}
        </span>
      </div>
      {failure && (
        <FailureNotice
          subject="your approvals"
          failure={failure}
          stale={!!data}
        />
      )}
      {items.length > 0 && (
        <ul>
          {items.map((approval, index) => {
            const { app, stage, pending, count } = approval;
            return (
              <li
                key={`${app} ${stage} ${pending.release}`}
                className={styles.approval}
              >
                <div>
                  <p>
                    <Link className={text.link} href={linkTo(approval)}>
                      {app}
                    </Link>{' '}
                    release {pending.release} to <strong>{stage}</strong>
                  </p>
                  <p className={text.muted}>
                    <Named>
                      {pending.requestedBy
                        ? `Requested by ${pending.requestedBy}`
                        : 'Requested automatically'}
                    </Named>{' '}
                    <Age of={pending.since} />
                    {count > 1 &&
                      ` · ${pending.approvals.length} of ${count} approvals`}
                    {pending.reason && ` · ${pending.reason}`}
                  </p>
                  <FoldedCommits
                    app={app}
                    stage={stage}
                    release={pending.release}
                    onDemand={index >= AT_FIRST}
                  />
                </div>
                <Button
                  variant="secondary"
                  aria-label={`Approve or reject release ${pending.release} of ${app} for ${stage}`}
                  onPress={() => dialog.open(approval)}
                >
                  Approve or reject
                </Button>
              </li>
            );
          })}
        </ul>
      )}
      {total > AT_FIRST && (
        <div>
          <Button variant="tertiary" onPress={() => setAll(!all)}>
            {all
              ? 'Show fewer'
              : `Show ${total > AT_MOST ? 'the oldest' : 'all'} ${Math.min(total, AT_MOST)}`}
          </Button>
        </div>
      )}
      {dialog.subject && (
        <ApproveDialog
          approval={dialog.subject}
          onClose={dialog.close}
          onDone={(verdict, outcome) => {
            setAnswered(
              dialog.subject &&
                describeAnswer(verdict, dialog.subject, outcome),
            );
            dialog.finish();
            refresh();
          }}
        />
      )}
    </Card>
  );
}

function describeAnswer(
  verdict: 'approved' | 'rejected',
  { app, stage, pending, count }: AwaitedApproval,
  outcome?: PromotionOutcome,
): string {
  const release = `release ${pending.release} of ${app}`;
  if (verdict === 'rejected') return `You rejected ${release}.`;
  // From the reply, since someone else may have approved it while the dialog was open.
  const missing = outcome?.pending
    ? count - outcome.pending.approvals.length
    : 0;
  const rest =
    missing > 0
      ? ` It needs ${missing} more ${missing === 1 ? 'approval' : 'approvals'}.`
      : '';
  return `You approved ${release} for ${stage}.${rest}`;
}
