import { useApi } from '@backstage/frontend-plugin-api';
import { Text } from '@backstage/ui';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { ConfirmDialog } from '../stages/ConfirmDialog';
import { ReasonField } from '../stages/ReasonField';

export interface PauseDialogProps {
  app: string;
  stage: string;
  observed: boolean;
  onDone(): void;
  onClose(): void;
}

export function PauseDialog({
  app,
  stage,
  observed,
  ...handlers
}: PauseDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  return (
    <ConfirmDialog
      title={`Pause ${stage}?`}
      action={`Pause ${stage}`}
      subject="The pause"
      refused={`${stage} was not paused`}
      send={signal =>
        api.pause(
          app,
          stage,
          { reason: reason.trim() || undefined },
          { signal },
        )
      }
      {...handlers}
    >
      <Text as="p">
        {observed
          ? `Another tool deploys ${app} to ${stage}. A pause does not stop that tool.`
          : `${app} keeps running in ${stage}, but Throughline stops changing it until you resume the stage. Rollouts wait, and manual edits are not undone.`}
      </Text>
      <ReasonField value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
