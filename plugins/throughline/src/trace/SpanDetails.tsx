import { Fragment } from 'react';
import { Breakable } from '../display/Breakable';
import { CopyableId } from '../display/CopyableId';
import { Fact, Facts } from '../display/Facts';
import { formatDuration } from '../display/format';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import type { PlacedSpan } from './layOutSpans';
import styles from './SpanDetails.module.css';
import { TraceLink } from './TraceLink';

export function SpanDetails({
  row: { span, offset },
}: {
  row: PlacedSpan;
}): JSX.Element {
  const attributes = Object.entries(span.attributes).sort(([a], [b]) =>
    a.localeCompare(b),
  );
  return (
    <div
      role="group"
      aria-label={`Span ${span.name}`}
      className={styles.details}
    >
      {span.statusMessage && (
        <p>
          <Named>{span.statusMessage}</Named>
        </p>
      )}
      <Facts>
        <Fact label="Span">
          {span.name} <CopyableId label="the span id" value={span.spanId} />
        </Fact>
        <Fact label="Started">
          {new Date(span.startTime).toLocaleString()} (+{formatDuration(offset)}
          )
        </Fact>
        {span.links.map(({ kind, traceId, spanId, traceUrl }) => (
          <Fact key={`${kind}-${traceId}-${spanId}`} label={`Link (${kind})`}>
            <CopyableId
              label={`the trace id of the ${kind} link`}
              value={traceId}
            />{' '}
            span{' '}
            <CopyableId
              label={`the span id of the ${kind} link`}
              value={spanId}
            />{' '}
            <TraceLink url={traceUrl} />
          </Fact>
        ))}
      </Facts>
      <dl className={styles.attributes}>
        {attributes.map(([key, value]) => (
          <Fragment key={key}>
            <dt className={text.muted}>
              <Breakable>{key}</Breakable>
            </dt>
            <dd className={text.code}>
              <Breakable>{String(value)}</Breakable>
            </dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}
