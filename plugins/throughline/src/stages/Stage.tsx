import { VisuallyHidden } from '@backstage/ui';
import { RiArrowGoBackLine, RiFlashlightLine } from '@remixicon/react';
import {
  isFinished,
  type AppStatus,
  type Rollout,
  type StageHealth,
  type StageStatus,
} from '@throughline/backstage-plugin-common';
import { useId, type ReactNode } from 'react';
import { Age } from '../display/Age';
import { changedAt } from '../display/format';
import { Health } from '../display/Health';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { RolloutLink } from '../rollout/RolloutLink';
import { StageNotices } from '../upkeep/StageNotices';
import { describeRelations, describeRules } from './describeStage';
import { Line } from './Line';
import styles from './Stage.module.css';
import { Versions } from './Versions';

/** With more stages than these, each says less. */
const FEW_STAGES = 6;

export interface StageProps {
  shape: 'card' | 'row';
  titleId: string;
  stage: StageStatus;
  status: AppStatus;
  health?: StageHealth;
  chosen?: string;
  /** Its controls. */
  children: ReactNode;
}

/** A card and a row say the same things, and differ only in their style. */
export function Stage({
  shape,
  titleId,
  stage,
  status: { stages, decommissioning },
  health,
  chosen,
  children,
}: StageProps): JSX.Element {
  const relationsId = useId();
  const { rollout, lastSucceeded } = stage;
  const earlier = lastSucceeded?.id === rollout?.id ? null : lastSucceeded;
  const place = [stage.cluster, stage.namespace].filter(Boolean).join(' / ');
  const rules = describeRules(stage);
  const brief = stages.length > FEW_STAGES;
  return (
    <article
      aria-labelledby={titleId}
      aria-describedby={relationsId}
      className={styles[shape]}
      data-brief={brief || undefined}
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
      {rollout ? (
        <>
          <div className={styles.state}>
            <State state={rollout.state} />
          </div>
          <div className={styles.release}>
            <RolloutLink
              className={styles.link}
              rollout={rollout}
              current={rollout.id === chosen}
            >
              Release {rollout.release}
            </RolloutLink>
            <span className={text.muted}>
              <Age of={changedAt(rollout)} />
            </span>
            <Mark rollout={rollout} />
          </div>
          <div className={styles.versions}>
            <Versions
              workloads={rollout.workloads}
              before={stages.filter(({ name }) => stage.after.includes(name))}
              most={brief ? 2 : 5}
              inline={shape === 'row'}
            />
          </div>
        </>
      ) : (
        <p className={styles.empty}>
          {stage.traits.promotable
            ? 'Nothing has been rolled out here yet.'
            : 'Nothing has been discovered here yet.'}
        </p>
      )}
      <div className={styles.health}>
        {health && <Health state={health.state} reason={health.reason} />}
      </div>
      <div className={styles.notes}>
        {rollout && rollout.state !== 'Succeeded' && (
          <p
            className={styles.reason}
            data-bad={rollout.state === 'Failed' || undefined}
            title={rollout.reason}
          >
            {rollout.reason}
          </p>
        )}
        {health && needsWords(health, rollout) && (
          <p className={styles.reason} title={health.reason}>
            <strong>Now:</strong> {health.reason}
          </p>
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
        <Line stage={stage} />
      </div>
      <p className={styles.rules}>
        {rules.join(' · ') || (shape === 'card' && 'Automatic')}
      </p>
      <div className={styles.controls}>{children}</div>
    </article>
  );
}

/** Trouble is spelled out, unless the rollout's own reason already tells of it. */
function needsWords({ state }: StageHealth, rollout: Rollout | null): boolean {
  return (
    (state === 'unreachable' && (!rollout || isFinished(rollout.state))) ||
    (state === 'degraded' && rollout?.state === 'Succeeded')
  );
}

/** Says that a release came by another way than the pipeline's. */
function Mark({
  rollout: { decision },
}: {
  rollout: Rollout;
}): JSX.Element | null {
  if (decision?.kind !== 'rollback' && decision?.kind !== 'bypass') return null;
  const isHotfix = decision.kind === 'bypass';
  const Icon = isHotfix ? RiFlashlightLine : RiArrowGoBackLine;
  return (
    <span className={styles.mark} title={decision.reason}>
      <Icon size={12} aria-hidden />
      {isHotfix ? 'Hotfix' : 'Rollback'}
      {decision.rolledBack !== undefined && ` from ${decision.rolledBack}`}
    </span>
  );
}
