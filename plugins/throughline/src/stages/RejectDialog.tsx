import { useApi } from '@backstage/frontend-plugin-api';
import type { Release } from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { Age } from '../display/Age';
import { Named } from '../display/Named';
import { ConfirmDialog } from './ConfirmDialog';
import { ReasonField } from './ReasonField';
import { ReleaseSelect } from './ReleaseSelect';

export interface RejectDialogProps {
  app: string;
  /** The one that is chosen at first. */
  release: Pick<Release, 'id' | 'rejected'>;
  onDone(): void;
  onClose(): void;
}

/** Rejects a release, or reinstates a rejected one. */
export function RejectDialog({
  app,
  release,
  ...handlers
}: RejectDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  // Fixed when it is chosen, so that someone else's rejection never turns this one into its opposite.
  const [{ id, rejected }, setRelease] = useState(release);
  const [reason, setReason] = useState('');
  const action = `${rejected ? 'Reinstate' : 'Reject'} release ${id}`;
  return (
    <ConfirmDialog
      title={`${action}?`}
      action={action}
      subject="The request"
      refused={`Release ${id} was not ${rejected ? 'reinstated' : 'rejected'}`}
      send={signal =>
        api[rejected ? 'reinstate' : 'reject'](
          app,
          id,
          { reason: reason.trim() || undefined },
          { signal },
        )
      }
      {...handlers}
    >
      <ReleaseSelect app={app} value={id} onChange={setRelease} />
      {rejected ? (
        <p>
          <Named>{rejected.by}</Named> rejected this release{' '}
          <Age of={rejected.time} />
          {rejected.reason && ` (${rejected.reason})`}. If you reinstate it, it
          can be promoted again. It is not promoted automatically.
        </p>
      ) : (
        <p>
          The release stops waiting for promotion in all stages. If a rollout of
          it has not changed anything yet, that rollout is aborted. The next
          release does not inherit its new images. A stage that already runs it
          keeps running it until you roll back.
        </p>
      )}
      <ReasonField unfocused value={reason} onChange={setReason} />
    </ConfirmDialog>
  );
}
