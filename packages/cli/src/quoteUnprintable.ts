import { parseAllDocuments, visit } from 'yaml';
import { linesOf } from './Screen';
import { printable } from './Terminal';

/** Puts in double quotes each YAML value that the screen would escape, since an escape means the same only there. */
export function quoteUnprintable(yaml: string): string {
  const parts: string[] = [];
  let done = 0;
  parseAllDocuments(yaml).forEach(document =>
    visit(document, {
      Scalar(_, { range, value }) {
        if (!range || typeof value !== 'string') return;
        const [start, end] = range;
        const written = yaml.slice(start, end);
        if (linesOf(written).every(line => printable(line) === line)) return;
        // A block scalar includes the end of its last line.
        const lineEnd = written.endsWith('\n') ? '\n' : '';
        parts.push(yaml.slice(done, start), JSON.stringify(value), lineEnd);
        done = end;
      },
    }),
  );
  return parts.join('') + yaml.slice(done);
}
