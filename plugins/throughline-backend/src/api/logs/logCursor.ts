import { InputError } from '@backstage/errors';

/** By a run's key, the time of the last line that the reader has, or 0 if it has none yet. */
export type LogCursor = Map<string, bigint>;

const VERSION = 'v1';

export function formatCursor(cursor: LogCursor): string {
  return [VERSION, ...[...cursor].map(entry => entry.join('-'))].join('.');
}

export function parseCursor(text = VERSION): LogCursor {
  const [version, ...entries] = text.split('.');
  if (
    version !== VERSION ||
    !entries.every(entry => /^[\da-f]{12}-\d{1,19}$/.test(entry))
  )
    throw new InputError(
      'The cursor is not valid. Pass the cursor of the reply before.',
    );
  return new Map(
    entries.map(entry => [entry.slice(0, 12), BigInt(entry.slice(13))]),
  );
}
