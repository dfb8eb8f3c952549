import {
  RiAlertLine,
  RiDeleteBinLine,
  RiEditLine,
  RiForbidLine,
  RiLoader4Line,
  RiPauseCircleLine,
} from '@remixicon/react';
import {
  isFinished,
  type Removal,
  type StageEvent,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { changedAt } from '../display/format';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { Sentence } from '../tab/Sentence';
import { iconOf } from './eventKinds';
import { howToResume } from './howToResume';
import { Notice } from './Notice';
import styles from './StageNotices.module.css';

/** What holds for a stage apart from its rollout's state: a rejection, warnings, a removal, a pause, hand edits and drift. */
export function StageNotices({
  stage,
  removal,
}: {
  stage: StageStatus;
  removal?: Removal;
}): JSX.Element {
  const { pause, rejected, rollout, leftRunning, running = [] } = stage;
  const edits = running.flatMap(workload => workload.edits ?? []);
  const warnings = rollout?.warnings ?? [];
  const drift = driftSinceRollout(stage);
  return (
    <>
      {rejected && (
        <Notice
          title={`Release ${rollout?.release} is rejected`}
          icon={RiForbidLine}
          time={rejected.time}
          urgent
        >
          <p className={styles.brief} title={rejected.reason}>
            By <Named>{rejected.by}</Named>
            {rejected.reason && `: ${rejected.reason}`}
          </p>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice title="Warnings" icon={RiAlertLine} urgent>
          {warnings.map((warning, index) => (
            <p key={index} className={styles.brief}>
              <Sentence>{warning}</Sentence>
            </p>
          ))}
        </Notice>
      )}
      {removal && (
        <Notice title="Decommissioning" icon={RiDeleteBinLine} urgent>
          <p>
            <Sentence>{removal.reason}</Sentence>
          </p>
        </Notice>
      )}
      {pause && (
        <Notice
          title="Paused"
          icon={RiPauseCircleLine}
          time={pause.since}
          urgent
        >
          <p className={styles.brief} title={pause.reason}>
            By{' '}
            {pause.source === 'annotation' ? (
              'an annotation'
            ) : (
              <Named>{pause.by}</Named>
            )}
            {pause.reason && `: ${pause.reason}`}
          </p>
          <p className={text.muted}>
            <Sentence>
              {howToResume(pause) ??
                'Rollouts wait, and manual edits are not undone.'}
            </Sentence>
          </p>
        </Notice>
      )}
      {edits.length > 0 && (
        <Notice title="Edited by hand" icon={RiEditLine} urgent>
          {edits.map((edit, index) => (
            <p key={index}>
              <Sentence>{edit}</Sentence>
            </p>
          ))}
        </Notice>
      )}
      {leftRunning && rollout && isFinished(rollout.state) && (
        <Notice title="Tasks still running" icon={RiLoader4Line}>
          <p>
            The next rollout will wait for the {leftRunning.join(' and the ')}.
          </p>
        </Notice>
      )}
      {drift && (
        <Notice
          title={
            drift.kind === 'repaired' ? 'Drift repaired' : 'Drift not repaired'
          }
          icon={iconOf(drift)}
          time={drift.time}
          urgent={drift.kind !== 'repaired'}
        >
          <p className={styles.brief}>
            <Sentence>{drift.message}</Sentence>
          </p>
        </Notice>
      )}
    </>
  );
}

/** Drift from before the newest rollout says nothing about what runs now. */
function driftSinceRollout({
  lastEvent,
  rollout,
}: StageStatus): StageEvent | undefined {
  if (lastEvent?.kind !== 'repaired' && lastEvent?.kind !== 'not-repaired')
    return undefined;
  const outdated =
    rollout && Date.parse(lastEvent.time) < Date.parse(changedAt(rollout));
  return outdated ? undefined : lastEvent;
}
