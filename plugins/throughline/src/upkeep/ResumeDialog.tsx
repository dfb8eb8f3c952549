import { useApi } from '@backstage/frontend-plugin-api';
import { Alert } from '@backstage/ui';
import {
  isFinished,
  type StageEdit,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { useStageEdits } from '../api/queries';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { ConfirmDialog } from '../stages/ConfirmDialog';
import { Sentence } from '../tab/Sentence';

export interface ResumeDialogProps {
  app: string;
  stage: StageStatus;
  onDone(): void;
  onClose(): void;
}

export function ResumeDialog({
  app,
  stage: { name, rollout },
  ...handlers
}: ResumeDialogProps): JSX.Element {
  const api = useApi(throughlineApiRef);
  const { data, failure } = useStageEdits(app, name);
  const edits = data?.edits ?? [];
  return (
    <ConfirmDialog
      title={`Resume ${name}?`}
      action={`Resume ${name}`}
      subject="The request"
      refused={`${name} was not resumed`}
      send={signal => api.resume(app, name, { signal })}
      {...handlers}
    >
      {failure && (
        <FailureNotice
          subject="the manual edits that resuming would undo"
          failure={failure}
          stale={data !== undefined}
        />
      )}
      {!data && !failure && (
        <p className={text.muted}>Looking for manual edits…</p>
      )}
      {data && (
        <p>
          <Sentence>{data.summary}</Sentence>
        </p>
      )}
      <Edits
        status="warning"
        title="These edits will be undone"
        edits={edits.filter(({ undone }) => undone)}
      />
      <Edits
        status="info"
        title="These edits will stay"
        edits={edits.filter(({ undone }) => !undone)}
      />
      {rollout && !isFinished(rollout.state) && (
        <p>The rollout of release {rollout.release} will continue.</p>
      )}
    </ConfirmDialog>
  );
}

function Edits({
  edits,
  ...alert
}: {
  status: 'warning' | 'info';
  title: string;
  edits: StageEdit[];
}): JSX.Element | null {
  if (edits.length === 0) return null;
  return (
    <Alert
      icon
      {...alert}
      description={
        <ul aria-label={alert.title}>
          {edits.map(({ message, reason }, index) => (
            <li key={index}>
              <p>
                <Sentence>{message}</Sentence>
              </p>
              {reason && (
                <p>
                  <Sentence>{reason}</Sentence>
                </p>
              )}
            </li>
          ))}
        </ul>
      }
    />
  );
}
