import { useApi } from '@backstage/frontend-plugin-api';
import type { AwaitedApproval } from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { Age } from '../display/Age';
import { formatActor } from '../display/format';
import { Changes } from './Changes';
import { ConfirmDialog } from './ConfirmDialog';
import { ReasonField } from './ReasonField';
import { WillWait } from './WillWait';

export interface ApproveDialogProps {
  approval: AwaitedApproval;
  onClose(): void;
  onDone(verdict: 'approved' | 'rejected'): void;
}

export function ApproveDialog({
  approval: { app, stage, pending, groups, count },
  onDone,
  onClose,
}: ApproveDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  const { release, requestedBy, approvals } = pending;
  const others = pending.waitingFor.filter(({ kind }) => kind !== 'approval');
  const isLast = approvals.length + 1 >= count;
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
      onDone={() => onDone('approved')}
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
          {requestedBy ? formatActor(requestedBy) : 'The pipeline'} asked{' '}
          <Age of={pending.since} />
          {pending.reason ? `: ${pending.reason}` : '.'}
        </p>
        {approvals.map(each => (
          <p key={each.by}>
            {formatActor(each.by)} approved <Age of={each.time} />
            {each.reason ? `: ${each.reason}` : '.'}
          </p>
        ))}
        <p>
          Yours is approval {approvals.length + 1} of {count} from{' '}
          {groups.join(' or ')}.
          {isLast && others.length === 0 && ' The rollout then starts.'}
        </p>
      </div>
      <WillWait title="It also waits for" waits={others} />
      <ReasonField unfocused value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
