import { Button, VisuallyHidden } from '@backstage/ui';
import type { RolloutTrace, Span } from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { CopyableId } from '../display/CopyableId';
import { Fact, Facts } from '../display/Facts';
import { formatDuration } from '../display/format';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { useNow } from '../display/useNow';
import { activityOf, kindOf, presentOf } from './activityOf';
import { foldTime, type TimeScale } from './foldTime';
import { layOutSpans, type PlacedSpan } from './layOutSpans';
import { furtherPodsOf, noteOf } from './podRows';
import { SpanDetails } from './SpanDetails';
import { Breaks, Folds, TimeAxis } from './TimeAxis';
import { TraceLink } from './TraceLink';
import { useWidth } from './useWidth';
import styles from './Waterfall.module.css';

/** One rollout's spans, on an axis of their own. */
export function Waterfall({ trace }: { trace: RolloutTrace }): JSX.Element {
  const { spans } = trace;
  const running = spans.some(span => !span.endTime);
  const now = useNow(running ? 1_000 : undefined);
  const [ref, width] = useWidth<HTMLDivElement>();
  const { rows, total } = layOutSpans(spans, now);
  const scale = foldTime(activityOf(spans, presentOf(spans, now)), width);
  const folded = scale.stretches.length > 1;
  const [allPods, setAllPods] = useState(false);
  const further = furtherPodsOf(spans);
  const shown = rows.filter(
    ({ span: { spanId, parentSpanId } }) =>
      allPods || !(further.has(spanId) || further.has(parentSpanId ?? '')),
  );
  return (
    <>
      <Facts>
        <Fact label="Trace">
          <CopyableId
            label={`the id of the trace in ${trace.stage}`}
            value={trace.traceId}
          />{' '}
          <TraceLink url={trace.traceUrl} />
        </Fact>
      </Facts>
      <div className={`${styles.axis} ${text.muted}`} aria-hidden>
        <span>Span</span>
        <div ref={ref}>
          {folded ? (
            <TimeAxis scale={scale} running={running} />
          ) : (
            <span className={styles.ticks}>
              <span>0</span>
              <span>{formatDuration(total / 2)}</span>
              <span>{formatDuration(total)}</span>
            </span>
          )}
        </div>
      </div>
      <ol className={folded ? undefined : styles.even}>
        {shown.map(row => (
          <SpanRow key={row.span.spanId} row={row} scale={scale} />
        ))}
      </ol>
      {further.size > 0 && (
        <Button variant="tertiary" onPress={() => setAllPods(!allPods)}>
          {allPods
            ? 'Show fewer pods'
            : `Show ${further.size} more ${further.size === 1 ? 'pod' : 'pods'}`}
        </Button>
      )}
    </>
  );
}

function onlyWarns({ attributes }: Span): boolean {
  return (
    attributes['throughline.state'] === 'Failed' &&
    attributes['throughline.check.blocking'] === false
  );
}

function SpanRow({
  row,
  scale,
}: {
  row: PlacedSpan;
  scale: TimeScale;
}): JSX.Element {
  const [open, setOpen] = useState(false);
  const { span, depth, duration } = row;
  const state = onlyWarns(span) ? 'Warning' : row.state;
  const note = noteOf(span);
  const from = Date.parse(span.startTime);
  const to = from + duration;
  return (
    <li aria-level={depth + 1}>
      <button
        type="button"
        className={styles.row}
        data-kind={kindOf(span)}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <VisuallyHidden>{`${[span.name, state, note].filter(Boolean).join(', ')},`}</VisuallyHidden>{' '}
        <span
          aria-hidden
          className={styles.label}
          style={{ paddingLeft: `${depth * 0.75}rem` }}
        >
          <State state={state} iconOnly />
          <span className={styles.name}>
            {span.name}
            {note && <span className={text.muted}> {note}</span>}
          </span>
        </span>
        <span className={styles.track}>
          <Folds scale={scale} />
          <span
            className={styles.bar}
            data-state={state}
            style={{ left: scale.x(from), width: scale.x(to) - scale.x(from) }}
          />
          <Breaks scale={scale} from={from} to={to} />
        </span>
        <span className={`${styles.duration} ${text.muted}`}>
          {state === 'Skipped' ? 'skipped' : formatDuration(duration)}
        </span>
      </button>
      {open && <SpanDetails row={row} />}
    </li>
  );
}
