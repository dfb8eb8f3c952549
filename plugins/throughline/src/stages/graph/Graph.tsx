import type { StageStatus } from '@throughline/backstage-plugin-common';
import { useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { Edge } from './Edge';
import styles from './graph.module.css';
import { layOut } from './layOut';
import { Rail } from './Rail';

const NARROWEST_CARD = 220;
/** What a card's padding and health take from the line that has its name. */
const BESIDE_NAME = 150;
const LETTER = 10;
const GAP = 32;
/** Until it is measured: a laptop's window, less the sidebar. */
const USUAL_WIDTH = 1_000;

export interface GraphProps {
  stages: StageStatus[];
  children(stage: StageStatus, shape: 'card' | 'row'): ReactNode;
}

/** Places the stages and draws the lines between them. */
export function Graph({ stages, children }: GraphProps): JSX.Element {
  const section = useRef<HTMLElement>(null);
  const card = narrowestCard(stages);
  const [room, setRoom] = useState(() => roomIn(USUAL_WIDTH, card));
  useLayoutEffect(() => {
    const element = section.current;
    if (!element?.clientWidth) return undefined;
    const measure = () => setRoom(roomIn(element.clientWidth, card));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [card]);

  const layout = layOut(stages, room);
  return (
    <section ref={section} aria-label="Stages">
      {layout.kind === 'columns' ? (
        <div
          className={styles.columns}
          style={{
            gridTemplateColumns: Array(layout.columns)
              .fill('minmax(0, 1fr)')
              .join(` ${GAP}px `),
          }}
        >
          {layout.cells.map(({ stage, column, row }) => (
            <div
              key={stage.name}
              className={styles.cell}
              style={{ gridColumn: 2 * column + 1, gridRow: row + 1 }}
            >
              {children(stage, 'card')}
            </div>
          ))}
          {layout.edges.map((edge, index) => (
            <Edge key={index} {...edge} />
          ))}
        </div>
      ) : (
        <div className={styles.rows}>
          {layout.rows.map(({ stage, ...track }) => (
            <div key={stage.name} className={styles.row}>
              {stages.length > 1 && (
                <Rail
                  track={track}
                  leftmost={layout.leftmost}
                  rightmost={layout.rightmost}
                  state={stage.rollout?.state}
                  health={stage.health?.state}
                />
              )}
              {children(stage, 'row')}
            </div>
          ))}
        </div>
      )}
    </section>
  );
}

/** A name can wrap only at its hyphens. */
function narrowestCard(stages: StageStatus[]): number {
  const words = stages.flatMap(({ name }) => name.split('-'));
  return Math.max(
    NARROWEST_CARD,
    ...words.map(word => BESIDE_NAME + LETTER * word.length),
  );
}

function roomIn(width: number, card: number): number {
  return Math.floor((width + GAP) / (card + GAP));
}
