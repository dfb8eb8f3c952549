import { Alert, Button } from '@backstage/ui';
import {
  appApprovePermission,
  appReleasePermission,
  type AppStatus,
  type Release,
  type ReleaseResult,
} from '@throughline/backstage-plugin-common';
import { useRef, useState } from 'react';
import { useStagePermission } from '../api/useStagePermission';
import { useDialog } from '../display/useDialog';
import { ActionButton } from '../stages/ActionButton';
import { RejectDialog } from '../stages/RejectDialog';
import { NewReleaseDialog } from './NewReleaseDialog';
import styles from './SourceBar.module.css';
import { ProblemList } from './SourceProblems';
import { SourceSummary } from './SourceSummary';

export interface SourceBarProps {
  status: AppStatus;
  onChanged(): void;
}

/** Where releases come from, and the controls that belong to no stage. */
export function SourceBar({ status, onChanged }: SourceBarProps): JSX.Element {
  const { app, release, source } = status;
  const mayRelease = useStagePermission(appReleasePermission, app);
  const mayReject = useStagePermission(appApprovePermission, app);
  const controls = useRef<HTMLDivElement>(null);
  const focusNewRelease = () =>
    controls.current
      ?.querySelector<HTMLElement>(':scope > button:last-of-type')
      ?.focus();
  const releasing = useDialog<true>(focusNewRelease);
  const rejecting = useDialog<Release>(focusNewRelease);
  const [result, setResult] = useState<ReleaseResult>();
  const problems = (status.follows ?? []).flatMap(
    ({ problem }) => problem ?? [],
  );
  // A refused release is the problem of each tag in it.
  const stuck = [
    ...new Map(problems.map(one => [JSON.stringify(one), one])).values(),
  ];
  const obstacle = source.location
    ? mayRelease.refusal
    : `${app} has no source to cut a release from.`;

  return (
    <>
      <div className={styles.bar}>
        <SourceSummary status={status} />
        <div ref={controls} className={styles.controls}>
          {release && release.cause !== 'discovery' && (
            <ActionButton
              variant="secondary"
              usable={mayReject.allowed}
              obstacle={mayReject.refusal}
              onPress={() => rejecting.open(release)}
            >
              Reject or reinstate
            </ActionButton>
          )}
          <ActionButton
            variant="secondary"
            usable={mayRelease.allowed && !obstacle}
            obstacle={obstacle}
            onPress={() => releasing.open(true)}
          >
            New release
          </ActionButton>
        </div>
      </div>
      {stuck.length > 0 && (
        <Alert
          role="alert"
          icon
          status={
            stuck.some(({ severity }) => severity === 'error')
              ? 'danger'
              : 'warning'
          }
          title="There is a problem with what the app follows. What is running is not affected."
          description={<ProblemList problems={stuck} />}
        />
      )}
      {result && (
        <Alert
          role="status"
          icon
          status={result.created ? 'success' : 'info'}
          title={
            result.created
              ? `Release ${result.release.id} was cut`
              : `Release ${result.release.id} already has these files and images, so no new release was cut`
          }
          description={
            result.warnings.length > 0 && (
              <ProblemList problems={result.warnings} />
            )
          }
          customActions={
            <Button
              variant="tertiary"
              onPress={() => {
                setResult(undefined);
                focusNewRelease();
              }}
            >
              Dismiss
            </Button>
          }
        />
      )}
      {releasing.subject && (
        <NewReleaseDialog
          status={status}
          onClose={releasing.close}
          onDone={cut => {
            setResult(cut);
            onChanged();
          }}
        />
      )}
      {rejecting.subject && (
        <RejectDialog
          app={app}
          release={rejecting.subject}
          onDone={onChanged}
          onClose={rejecting.close}
        />
      )}
    </>
  );
}
