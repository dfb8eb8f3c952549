import { InputError } from '@backstage/errors';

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

/** What the end of the PromQL that has been read so far stands in. */
class Cursor {
  /** The quote of the string that is open, or `#` in a comment. */
  open?: string;
  /** Whether the open string, or one that would open here, follows `=~` or `!~`. */
  isRegExp = false;
  afterBackslash = false;
  #previous = '';

  pass(text: string): void {
    for (const character of text) {
      if (this.open) this.#passInside(character);
      else this.#passOutside(character);
      this.#previous = character;
    }
  }

  #passInside(character: string): void {
    if (this.open === '#') {
      if (character === '\n') this.open = undefined;
    } else if (this.afterBackslash) this.afterBackslash = false;
    else if (character === this.open) {
      this.open = undefined;
      this.isRegExp = false;
    } else this.afterBackslash = character === '\\' && this.open !== '`';
  }

  #passOutside(character: string): void {
    if ('"\'`#'.includes(character)) this.open = character;
    else if (character.trim() !== '')
      this.isRegExp = ['=~', '!~'].includes(this.#previous + character);
  }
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
