import { useApi } from '@backstage/frontend-plugin-api';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { Changes } from './Changes';
import { ConfirmDialog } from './ConfirmDialog';
import { ReasonField } from './ReasonField';

export interface ConfirmRemovalDialogProps {
  app: string;
  stage: string;
  release: number;
  onDone(): void;
  onClose(): void;
}

export function ConfirmRemovalDialog({
  app,
  stage,
  release,
  ...handlers
}: ConfirmRemovalDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  return (
    <ConfirmDialog
      title={`Confirm what release ${release} of ${app} removes?`}
      action="Confirm the removal"
      subject="The confirmation"
      refused="The removal was not confirmed"
      details={<Changes app={app} stage={stage} release={release} />}
      send={signal =>
        api.confirmRemoval(
          app,
          release,
          { reason: reason.trim() || undefined },
          { signal },
        )
      }
      {...handlers}
    >
      <p>
        Your confirmation applies to {stage} and to every later stage. If a file
        was deleted or renamed by mistake, cancel and restore the file. The next
        release then replaces this one.
      </p>
      <ReasonField unfocused value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
