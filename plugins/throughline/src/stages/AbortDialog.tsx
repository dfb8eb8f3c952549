import { useApi } from '@backstage/frontend-plugin-api';
import { Text } from '@backstage/ui';
import type {
  Rollout,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { ConfirmDialog } from './ConfirmDialog';
import { ReasonField } from './ReasonField';

export interface AbortDialogProps {
  app: string;
  stage: StageStatus;
  rollout: Rollout;
  onDone(): void;
  onClose(): void;
}

export function AbortDialog({
  app,
  stage,
  rollout: { id, release },
  ...handlers
}: AbortDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const [reason, setReason] = useState('');
  return (
    <ConfirmDialog
      title={`Abort release ${release} in ${stage.name}?`}
      action={`Abort release ${release}`}
      subject="The abort"
      refused={`Release ${release} was not aborted`}
      send={signal =>
        api.abort(
          app,
          stage.name,
          { rollout: id, reason: reason.trim() || undefined },
          { signal },
        )
      }
      {...handlers}
    >
      <Text as="p">
        This ends the rollout and stops its tasks.{' '}
        {stage.traits.promotable
          ? 'What it has already deployed stays.'
          : 'It does not undo what something else has deployed.'}
      </Text>
      <ReasonField value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
