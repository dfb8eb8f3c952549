import { RiArrowGoBackLine, RiFlashlightLine } from '@remixicon/react';
import type { Rollout } from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import { changedAt } from '../display/format';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { RolloutLink } from '../rollout/RolloutLink';
import styles from './Stage.module.css';

export interface NewestRolloutProps {
  rollout: Rollout;
  /** Whether it is the rollout in the panel. */
  current: boolean;
}

/** The release that a stage was last asked to run, and how that went. */
export function NewestRollout({
  rollout,
  current,
}: NewestRolloutProps): JSX.Element {
  return (
    <>
      <span className={text.unbroken}>
        <span className={text.muted}>Newest rollout:</span>{' '}
        <RolloutLink className={text.link} rollout={rollout} current={current}>
          Release {rollout.release}
        </RolloutLink>
      </span>
      <span className={styles.outcome}>
        <State state={rollout.state} />
        <span className={text.muted}>
          <Age of={changedAt(rollout)} />
        </span>
      </span>
      <Mark rollout={rollout} />
    </>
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
      {decision.rolledBack !== undefined &&
        ` from release ${decision.rolledBack}`}
    </span>
  );
}
