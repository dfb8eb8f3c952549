import { useApi } from '@backstage/frontend-plugin-api';
import {
  namesNoCommits,
  type AwaitedApproval,
  type PromotionOutcome,
} from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { CommitNotes } from '../commits/CommitList';
import { useCommits } from '../commits/queries';
import { Age } from '../display/Age';
import { Named } from '../display/Named';
import { Changes } from './Changes';
import { ConfirmDialog } from './ConfirmDialog';
import { PausedWarning } from './PausedWarning';
import { useExcludesAuthors } from './queries';
import { ReasonField } from './ReasonField';
import { WillWait } from './WillWait';

export interface ApproveDialogProps {
  approval: AwaitedApproval;
  onClose(): void;
  onDone(verdict: 'approved' | 'rejected', outcome?: PromotionOutcome): void;
}

export function ApproveDialog({
  approval: { app, stage, pending, groups, count, paused },
  onDone,
  onClose,
}: ApproveDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  const { release, requestedBy, approvals } = pending;
  const others = pending.waitingFor.filter(({ kind }) => kind !== 'approval');
  const missing = count - approvals.length - 1;
  const excludesAuthors = useExcludesAuthors(app, stage);
  const { data: commits } = useCommits({ app, stage, to: release });
  const authorsUnknown = excludesAuthors && Boolean(commits?.notes.length);
  return (
    <ConfirmDialog
      title={`Approve release ${release} of ${app} for ${stage}?`}
      action={`Approve release ${release}`}
      subject="The approval"
      refused={`Release ${release} was not approved`}
      details={<Changes app={app} stage={stage} release={release} />}
      send={signal =>
        api.approve(
          app,
          stage,
          { release, reason: reason.trim() || undefined },
          { signal },
        )
      }
      onDone={outcome => onDone('approved', outcome)}
      opposite={{
        action: `Reject release ${release}`,
        subject: 'The rejection',
        refused: `Release ${release} was not rejected`,
        send: signal =>
          api.reject(
            app,
            release,
            { reason: reason.trim() || undefined },
            { signal },
          ),
        onDone: () => onDone('rejected'),
      }}
      onClose={onClose}
    >
      <div>
        <p>
          <Named>{requestedBy ?? 'The pipeline'}</Named> requested this
          promotion <Age of={pending.since} />
          {pending.reason ? `: ${pending.reason}` : '.'}
        </p>
        {approvals.map(each => (
          <p key={each.by}>
            <Named>{each.by}</Named> approved it <Age of={each.time} />
            {each.reason ? `: ${each.reason}` : '.'}
          </p>
        ))}
        <p>
          It needs {count} {count === 1 ? 'approval' : 'approvals'} from{' '}
          <Named>{groups.join(' or ')}</Named>.{' '}
          {excludesAuthors &&
            'Whoever wrote one of its commits cannot approve it. '}
          {authorsUnknown
            ? 'Yours counts only once all of its authors are known.'
            : describeApproval(missing, others.length > 0 || !!paused)}{' '}
          If you reject it, it cannot enter any stage.
        </p>
      </div>
      {authorsUnknown && commits && namesNoCommits(commits) && (
        <CommitNotes changes={commits} />
      )}
      <WillWait
        title="After approval, the release must still wait"
        waits={others}
      />
      {paused && <PausedWarning stage={stage} />}
      <ReasonField unfocused value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}

function describeApproval(missing: number, hasOtherWaits: boolean): string {
  if (missing > 0) return `After yours, it needs ${missing} more.`;
  return hasOtherWaits
    ? 'Yours is the last one.'
    : 'If you approve it, the rollout starts.';
}
