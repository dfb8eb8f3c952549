import { useApi } from '@backstage/frontend-plugin-api';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { ConfirmDialog } from './ConfirmDialog';
import { ReasonField } from './ReasonField';

export interface WithdrawDialogProps {
  app: string;
  stage: string;
  release: number;
  onDone(): void;
  onClose(): void;
}

export function WithdrawDialog({
  app,
  stage,
  release,
  ...handlers
}: WithdrawDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  return (
    <ConfirmDialog
      title={`Withdraw release ${release} from ${stage}?`}
      action={`Withdraw release ${release}`}
      subject="The withdrawal"
      refused={`Release ${release} was not withdrawn`}
      send={signal =>
        api.withdrawPromotion(
          app,
          stage,
          { release, reason: reason.trim() || undefined },
          { signal },
        )
      }
      {...handlers}
    >
      <p>
        Release {release} stops waiting for promotion to {stage}, and loses its
        approvals for that stage. You can promote it again later.
      </p>
      <ReasonField value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
