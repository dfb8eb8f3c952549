import { VisuallyHidden } from '@backstage/ui';
import {
  isFinished,
  type AppStatus,
  type Health as StageHealth,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { useId, type ReactNode } from 'react';
import { Split } from '../canary/Split';
import { Age } from '../display/Age';
import { changedAt } from '../display/format';
import { Health } from '../display/Health';
import text from '../display/text.module.css';
import { RolloutLink } from '../rollout/RolloutLink';
import { Sentence } from '../tab/Sentence';
import { StageNotices } from '../upkeep/StageNotices';
import { describeRelations, describeRules, placeOf } from './describeStage';
import { Line } from './Line';
import { NewestRollout } from './NewestRollout';
import { healthOf } from './running/describeRunning';
import { Running } from './running/Running';
import styles from './Stage.module.css';

/** With more stages than these, each says less. */
const FEW_STAGES = 6;

export interface StageProps {
  shape: 'card' | 'row';
  titleId: string;
  stage: StageStatus;
  status: AppStatus;
  /** Why the status could not be refreshed. */
  outage?: string;
  chosen?: string;
  /** Its controls. */
  children: ReactNode;
}

/** A card and a row say the same things, and differ only in their style. */
export function Stage({
  shape,
  titleId,
  stage,
  status: { app, stages, decommissioning },
  outage,
  chosen,
  children,
}: StageProps): JSX.Element {
  const relationsId = useId();
  const { rollout, lastSucceeded } = stage;
  const earlier = lastSucceeded?.id === rollout?.id ? null : lastSucceeded;
  const health = healthOf(stage, outage);
  const place = placeOf(stage.runsIn ?? stage);
  const rules = describeRules(stage);
  const brief = stages.length > FEW_STAGES;
  return (
    <article
      aria-labelledby={titleId}
      aria-describedby={relationsId}
      className={styles[shape]}
      data-chosen={(rollout && rollout.id === chosen) || undefined}
    >
      <header className={styles.title}>
        <h2 id={titleId} tabIndex={-1} className={styles.name} title={place}>
          {stage.name}
        </h2>
        {brief ? (
          <VisuallyHidden>{place}</VisuallyHidden>
        ) : (
          <p className={text.muted}>{place}</p>
        )}
        <VisuallyHidden id={relationsId}>
          {describeRelations(stage, stages)}
        </VisuallyHidden>
      </header>
      <div className={styles.health}>
        {health && <Health state={health.state} reason={health.reason} />}
      </div>
      <div className={styles.running}>
        <Running
          stage={stage}
          before={stages.filter(({ name }) => stage.after.includes(name))}
          most={brief ? 2 : 5}
        />
      </div>
      {rollout && (
        <div className={styles.rollout}>
          <NewestRollout rollout={rollout} current={rollout.id === chosen} />
        </div>
      )}
      <div className={styles.notes}>
        {stage.canary && <Split canary={stage.canary} />}
        {rollout && rollout.state !== 'Succeeded' && (
          <p
            className={styles.reason}
            data-bad={rollout.state === 'Failed' || undefined}
          >
            <Sentence>{rollout.reason}</Sentence>
          </p>
        )}
        {health && !outage && needsWords(health, stage) && (
          <p>
            <strong>Health:</strong> <Sentence>{health.reason}</Sentence>
          </p>
        )}
        {stage.runsIn && (
          <p>Moves to {placeOf(stage)} with its next release or redeploy.</p>
        )}
        {earlier && (
          <p>
            Last succeeded:{' '}
            <RolloutLink
              className={text.link}
              rollout={earlier}
              current={earlier.id === chosen}
            >
              Release {earlier.release}
            </RolloutLink>{' '}
            <span className={text.muted}>
              <Age of={changedAt(earlier)} />
            </span>
          </p>
        )}
        <StageNotices
          stage={stage}
          removal={decommissioning?.find(each => each.stage === stage.name)}
        />
        <Line app={app} stage={stage} />
      </div>
      <p className={styles.rules}>
        {rules.join(' · ') || (shape === 'card' && 'Automatic promotion')}
      </p>
      <div className={styles.controls}>{children}</div>
    </article>
  );
}

/** Trouble is spelled out, unless an unfinished rollout already says what it waits for. */
function needsWords(
  { state, seenAt }: StageHealth,
  { rollout, traits }: StageStatus,
): boolean {
  // Another tool's pods do not go in step with the rollout, whose reason may be about a check while the gate holds them.
  if (state === 'progressing' && !traits.promotable) return true;
  if (state === 'unreachable' || (state === 'progressing' && !seenAt))
    return !rollout || isFinished(rollout.state);
  return state === 'degraded' || seenAt !== undefined;
}
