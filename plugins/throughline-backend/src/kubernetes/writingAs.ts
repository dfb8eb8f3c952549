import { AsyncLocalStorage } from 'node:async_hooks';
import { traceparentOf } from '../model/tracing/ids';

interface Writer {
  traceId: string;
  spanId: string;
}

// Not OpenTelemetry's context: the portal may have no manager for that, or one with spans of its own.
const current = new AsyncLocalStorage<{ span?: Writer }>();

/** Until `work` ends, its writes to any API server name this span. With none they name no span, whatever woke the work. */
export async function writingAs<T>(
  span: Writer | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const scope = { span };
  try {
    return await current.run(scope, work);
  } finally {
    // A watch or a timer that the work has started keeps the scope for as long as it lives.
    scope.span = undefined;
  }
}

export function traceHeaders(): { traceparent: string } | undefined {
  const span = current.getStore()?.span;
  return span && { traceparent: traceparentOf(span.traceId, span.spanId) };
}
