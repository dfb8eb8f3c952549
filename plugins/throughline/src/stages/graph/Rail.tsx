import type {
  HealthState,
  RolloutState,
} from '@throughline/backstage-plugin-common';
import styles from './graph.module.css';
import type { Track } from './layOut';

const LANE = 10;
/** From a dot's centre to the nearest lane: room for a bend and an arrowhead. */
const CLEARANCE = 20;
const MARGIN = 7;
/** Level with the row's first line. */
const Y = 22;
const RADIUS = 5;
const BEND = 7;

export interface RailProps {
  track: Track;
  leftmost: number;
  rightmost: number;
  state?: RolloutState;
  health?: HealthState;
}

const offsetOf = (lane: number): number =>
  Math.sign(lane) * (CLEARANCE + (Math.abs(lane) - 1) * LANE);

/** One row's piece of the graph. Its lines meet those of the rows above and below, however tall each is. */
export function Rail({
  track: { enters, leaves, passes },
  leftmost,
  rightmost,
  state,
  health,
}: RailProps): JSX.Element {
  const dot = MARGIN - offsetOf(leftmost);
  const x = (lane: number): number => dot + offsetOf(lane);
  const down = (lane: number, from: number): JSX.Element => (
    <line key={lane} x1={x(lane)} x2={x(lane)} y1={from} y2="100%" />
  );
  const into = (lane: number): string => {
    const side = Math.sign(lane);
    return lane === 0
      ? `M${dot} 0 V${Y - RADIUS - 2} m-3 -4 l3 4 l3 -4`
      : `M${x(lane)} 0 V${Y - BEND} q0 ${BEND} ${-side * BEND} ${BEND} H${dot + side * (RADIUS + 2)} m${side * 4} -3 l${-side * 4} 3 l${side * 4} 3`;
  };
  // It leaves from below the dot, so that it never lies on a line that enters.
  const outOf = (lane: number): string => {
    const bend = Math.sign(lane) * BEND;
    return `M${dot} ${Y} v${BEND} q0 ${BEND} ${bend} ${BEND} H${x(lane) - bend} q${bend} 0 ${bend} ${BEND}`;
  };
  return (
    <div
      aria-hidden
      className={styles.rail}
      style={{ width: x(rightmost) + MARGIN }}
    >
      <svg>
        {passes.map(lane => down(lane, 0))}
        {enters.map(lane => (
          <path key={lane} d={into(lane)} />
        ))}
        {leaves !== undefined && (
          <>
            <path d={outOf(leaves)} />
            {down(leaves, Y + 3 * BEND)}
          </>
        )}
        <circle
          cx={dot}
          cy={Y}
          r={RADIUS}
          data-state={state}
          data-health={health}
        />
      </svg>
    </div>
  );
}
