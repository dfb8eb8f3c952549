import { useApi } from '@backstage/frontend-plugin-api';
import type {
  Rollout,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { Changes } from './Changes';
import { ConfirmDialog } from './ConfirmDialog';
import { PausedWarning } from './PausedWarning';
import { ReasonField } from './ReasonField';

export interface RollBackDialogProps {
  app: string;
  stage: StageStatus;
  release: number;
  onDone(rollout: Rollout): void;
  onClose(): void;
}

export function RollBackDialog({
  app,
  stage,
  release,
  onDone,
  onClose,
}: RollBackDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  const { name, rollout, rollback } = stage;
  return (
    <ConfirmDialog
      title={`Roll ${name} back to release ${release}?`}
      action={`Roll back to release ${release}`}
      subject="The rollback"
      refused={`${name} was not rolled back`}
      details={<Changes app={app} stage={name} release={release} />}
      send={signal =>
        api.rollBack(
          app,
          name,
          { release, rollout: rollout?.id, reason: reason.trim() || undefined },
          { signal },
        )
      }
      onDone={result => onDone(result.rollout)}
      onClose={onClose}
    >
      <p>
        {rollback?.leaves === undefined
          ? `This rolls out release ${release} to ${name} again.`
          : `This replaces release ${rollback.leaves} with release ${release} in ${name}. Release ${rollback.leaves} will not return automatically.`}{' '}
        A rollback skips approvals, promotion windows and pre-deployment checks.
      </p>
      <PausedWarning stage={stage} />
      <ReasonField unfocused value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
