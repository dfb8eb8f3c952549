import {
  RiCalendarScheduleLine,
  RiHourglassLine,
  RiShieldCheckLine,
  RiSnowflakeLine,
  RiTimeLine,
  RiUserFollowLine,
  RiUserLine,
  type RemixiconComponentType,
} from '@remixicon/react';
import type { ReactNode } from 'react';
import { formatDuration } from '../display/format';
import { useNames } from '../display/useNames';
import type { TimeScale } from '../trace/foldTime';
import { Folds } from '../trace/TimeAxis';
import styles from './lineage.module.css';
import marks from './marks.module.css';
import { lengthOf, type Waited } from './waitsOf';

const ICONS: Record<Waited['kind'], RemixiconComponentType> = {
  request: RiUserLine,
  soak: RiHourglassLine,
  approval: RiShieldCheckLine,
  window: RiCalendarScheduleLine,
  freeze: RiSnowflakeLine,
  removal: RiShieldCheckLine,
  person: RiUserFollowLine,
  step: RiTimeLine,
  other: RiTimeLine,
};
const LETTER_PX = 6.5;

/** A wait, with its length and cause beside it. `children` are the connectors that pass. */
export function WaitRow({
  wait,
  scale,
  children,
}: {
  wait: Waited;
  scale: TimeScale;
  children: ReactNode;
}): JSX.Element {
  const { kind, periods } = wait;
  const cause = useNames()(wait.cause);
  const before = scale.x(periods[0].from);
  const end = scale.x(periods[periods.length - 1].to);
  const after = scale.width - end;
  const Icon = ICONS[kind];
  // After it by choice, where no connector passes. The length may run on into the column of durations.
  const needed = cause.length * LETTER_PX;
  const otherwise = before >= 2 * needed ? 'before' : 'below';
  const side = after >= needed ? 'after' : otherwise;
  const margins = {
    after: { marginLeft: end, marginRight: 'calc(-1 * var(--end))' },
    before: { marginRight: scale.width - before },
    below: { marginLeft: Math.min(before, scale.width / 2) },
  };
  return (
    <div className={styles.row}>
      <span className={styles.name} />
      <div className={styles.track}>
        <Folds scale={scale} />
        {children}
        {periods.map(({ from, to }) => (
          <span
            key={from}
            className={marks.wait}
            title={`${new Date(from).toLocaleString()} – ${new Date(to).toLocaleString()}`}
            style={{ left: scale.x(from), width: scale.x(to) - scale.x(from) }}
          />
        ))}
        <p className={marks.label} data-side={side} style={margins[side]}>
          <span>
            <Icon size={13} aria-hidden /> {cause}{' '}
            <strong>{formatDuration(lengthOf(wait))}</strong>
          </span>
        </p>
      </div>
    </div>
  );
}
