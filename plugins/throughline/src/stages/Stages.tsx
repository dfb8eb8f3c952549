import type {
  AppStatus,
  Rollout,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { useId } from 'react';
import { FailureNotice } from '../display/FailureNotice';
import { useDialog } from '../display/useDialog';
import { actionsOf, type Request } from './actions';
import { Graph } from './graph/Graph';
import { useApprovals } from './queries';
import { Stage } from './Stage';
import { StageControls } from './StageControls';
import { StageDialog } from './StageDialog';

export interface StagesProps {
  status: AppStatus;
  /** The id of the rollout that is open below. */
  chosen?: string;
  /** Why the status could not be refreshed. */
  outage?: string;
  onChanged(started?: Rollout): void;
}

export function Stages({
  status,
  chosen,
  outage,
  onChanged,
}: StagesProps): JSX.Element {
  const { app } = status;
  const id = useId();
  const approvals = useApprovals(status);
  // Held here, so that a dialog outlives a change of layout.
  const dialog = useDialog<{ stage: StageStatus; request: Request }>(
    ({ stage }) =>
      document.getElementById(id + stage.name)?.focus({ preventScroll: true }),
  );

  return (
    <>
      {approvals.failure && !approvals.data?.total && (
        <FailureNotice subject="the approvals" failure={approvals.failure} />
      )}
      <Graph stages={status.stages}>
        {(stage, shape) => (
          <Stage
            shape={shape}
            titleId={id + stage.name}
            stage={stage}
            status={status}
            outage={outage}
            chosen={chosen}
          >
            <StageControls
              app={app}
              stage={stage.name}
              actions={actionsOf(stage, status, approvals.data?.items ?? [])}
              onAsk={request => dialog.open({ stage, request })}
            />
          </Stage>
        )}
      </Graph>
      {dialog.subject && (
        <StageDialog
          app={app}
          {...dialog.subject}
          onClose={dialog.close}
          onDone={started => {
            dialog.finish();
            onChanged(started);
          }}
        />
      )}
    </>
  );
}
