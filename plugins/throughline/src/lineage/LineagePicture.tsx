import {
  isFinished,
  namesNoCommits,
  type Changes,
  type Lineage,
  type Release,
} from '@throughline/backstage-plugin-common';
import { useState, type CSSProperties } from 'react';
import { formatDuration } from '../display/format';
import text from '../display/text.module.css';
import { useNow } from '../display/useNow';
import { TimeAxis } from '../trace/TimeAxis';
import { useWidth } from '../trace/useWidth';
import { CommitRows } from './CommitRows';
import { LaneRows } from './LaneRows';
import { layOutLineage } from './layOutLineage';
import styles from './lineage.module.css';
import { OriginRow } from './OriginRow';

const STACKED_BELOW_PX = 480;
const NAME_PX = { least: 140, most: 240, icons: 52, letter: 9 };
/** The duration, and the link to the rollout. */
const END_PX = 100;
const TICK_MS = 500;

export interface LineagePictureProps {
  lineage: Lineage;
  /** That of the lineage's first rollout. */
  release: Release;
  /** The commits that it starts at, once they have loaded. */
  origins?: Changes;
}

/** From the commits and CI through each stage to one rollout, on one time axis with the long waits folded. */
export function LineagePicture({
  lineage,
  release,
  origins,
}: LineagePictureProps): JSX.Element {
  const running = lineage.rollouts.some(({ state }) => !isFinished(state));
  const now = useNow(running ? TICK_MS : undefined);
  const [ref, width] = useWidth<HTMLDivElement>();
  const [toggled, setToggled] = useState<Record<string, boolean>>({});

  const stacked = width < STACKED_BELOW_PX;
  const [name, end] = stacked ? [0, 0] : [widthOfNames(lineage), END_PX];
  const layout = layOutLineage(
    lineage,
    now,
    width - name - end,
    origins?.commits,
  );
  const { lanes, scale, releasedAt } = layout;
  const last = lanes.at(-1);
  const firstWritten = layout.written.at(0)?.at;
  const columns = {
    '--name': `${name}px`,
    '--track': `${Math.floor(scale.width)}px`,
    '--end': `${end}px`,
    '--visible': `${width}px`,
  } as CSSProperties;

  return (
    <div
      ref={ref}
      className={styles.picture}
      style={columns}
      data-stacked={stacked || undefined}
    >
      {last ? (
        <>
          <div className={styles.caption}>
            <p>
              <strong>{formatDuration(last.to - releasedAt)}</strong> from{' '}
              {release.cause === 'discovery'
                ? 'first seeing the release'
                : 'cutting the release'}{' '}
              to{' '}
              {isFinished(last.rollout.state)
                ? `${last.rollout.state === 'Succeeded' ? 'success' : 'the end of its rollout'} in ${last.rollout.stage}`
                : 'now'}
              {firstWritten !== undefined && (
                <>
                  , and{' '}
                  <strong>{formatDuration(last.to - firstWritten)}</strong> from
                  the earliest commit
                  {origins &&
                    origins.total > origins.commits.length &&
                    ' listed'}
                </>
              )}
            </p>
            <Legend folds={scale.stretches.length > 1} />
          </div>
          <div className={styles.scroller} data-scrolls-sideways>
            <div className={styles.rows}>
              <div className={styles.row}>
                <span className={styles.name} />
                <TimeAxis scale={scale} running={running} />
              </div>
              {origins && !namesNoCommits(origins) && (
                <CommitRows layout={layout} changes={origins} />
              )}
              <OriginRow layout={layout} release={release} />
              <ol aria-label="Rollouts, earliest first">
                {lanes.map((lane, index) => {
                  const { id } = lane.rollout;
                  const open = toggled[id] ?? lane === last;
                  return (
                    <LaneRows
                      key={id}
                      layout={layout}
                      index={index}
                      open={open}
                      onToggle={() => setToggled({ ...toggled, [id]: !open })}
                    />
                  );
                })}
              </ol>
            </div>
          </div>
        </>
      ) : (
        <p className={text.muted}>
          The trace appears once the rollout has started.
        </p>
      )}
    </div>
  );
}

/** A stage's name wraps at its hyphens, so the column must hold the longest part. */
function widthOfNames({ rollouts }: Lineage): number {
  const { least, most, icons, letter } = NAME_PX;
  const parts = rollouts.flatMap(({ stage }) => stage.split(/(?<=-)/));
  const needed = parts.map(part => icons + part.length * letter);
  return Math.min(most, Math.max(least, ...needed));
}

function Legend({ folds }: { folds: boolean }): JSX.Element {
  return (
    <p className={styles.legend} aria-hidden>
      <span data-key="checks">Checks</span>
      <span data-key="deploy">Deploy</span>
      <span data-key="wait">Wait</span>
      {folds && <span data-key="fold">Folded time</span>}
    </p>
  );
}
