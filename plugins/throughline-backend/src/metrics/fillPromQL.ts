import { InputError } from '@backstage/errors';
import { Cursor } from './Cursor';

// One token: a name, a number or a duration.
const BARE = /^(\w+|\d+\.\d+)$/;

/** Puts each value into PromQL as the text that it is, by where it stands: in a string, in a regular expression, or bare. */
export function fillPromQL(parts: string[], values: string[]): string {
  const cursor = new Cursor();
  return parts
    .map((part, index) => {
      cursor.pass(part);
      if (index >= values.length) return part;
      const value = escapeAt(cursor, values[index]);
      cursor.pass(value);
      return part + value;
    })
    .join('');
}

function escapeAt(
  { open, isRegExp, afterBackslash }: Cursor,
  value: string,
): string {
  if (!open) {
    if (BARE.test(value)) return value;
    throw new InputError(
      `${JSON.stringify(value)} can stand only in a string. Put its placeholder in quotes`,
    );
  }
  if (open === '#') return '';
  const text = isRegExp ? value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : value;
  if (open === '`') {
    if (!text.includes('`')) return text;
    throw new InputError(
      `${JSON.stringify(value)} cannot stand between backticks. Use double quotes`,
    );
  }
  if (afterBackslash)
    throw new InputError(
      'a backslash stands right before a placeholder. Double it, or remove it',
    );
  return text
    .replaceAll('\\', '\\\\')
    .replaceAll(open, `\\${open}`)
    .replaceAll('\n', '\\n');
}
