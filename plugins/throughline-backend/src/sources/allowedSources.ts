import { matchesPattern } from '@throughline/backstage-plugin-spec';
import { SourceError } from './SourceError';

const SEPARATOR = /([/?#@])/;

/** `source` is a URL or `file:` and an absolute path. A pattern allows what it matches, and all that is below that. */
export function isAllowed(source: string, patterns: string[]): boolean {
  // A host might read an encoded separator as a real one, after this check.
  return (
    !/%(2f|5c)/i.test(source.split('?')[0]) &&
    patterns.some(pattern => covers(pattern, `${source}/`))
  );
}

export function assertAllowed(source: string, patterns: string[]): void {
  if (isAllowed(source, patterns)) return;
  throw new SourceError(
    `The source ${source} is not allowed.`,
    'Move the files, or ask the operator to add a pattern for them to throughline.allowedSources.',
  );
}

/** A `*` stays within one part of a host name or path, so that none can be passed off as another. */
function covers(pattern: string, source: string): boolean {
  const wanted = pattern
    .replace(/^file:\/+/, 'file:/')
    .replace(/(?<!\/)\/+$/, '')
    .split(SEPARATOR);
  const found = source.split(SEPARATOR, wanted.length + 1);
  return (
    ['/', '?'].includes(found[wanted.length]) &&
    wanted.every((part, index) => matchesPattern(part, found[index]))
  );
}
